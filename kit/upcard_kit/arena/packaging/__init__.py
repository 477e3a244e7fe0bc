"""From what an author hands in to a folder that a worker can run."""
