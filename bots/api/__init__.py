"""The REST API of bots. It asks `bots.access`, as the pages do."""
