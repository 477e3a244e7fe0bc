"""Scoring at the table, and putting a score right."""
