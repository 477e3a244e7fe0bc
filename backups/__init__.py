"""Backups of the whole site, and league files that move one league between sites."""
