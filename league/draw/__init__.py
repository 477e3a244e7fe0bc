"""Who meets whom: the formats, and the entries, rounds, seating and brackets that they make."""
