"""The REST API of leagues, events and matches. It asks `league.access`, as the pages do."""
