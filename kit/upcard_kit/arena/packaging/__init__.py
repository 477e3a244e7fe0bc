"""Check an author's upload, and make it a package that a worker can unpack and run."""
