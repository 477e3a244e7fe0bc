"""Who meets whom: the formats, and the entries, rounds, fixtures and brackets that they make."""
