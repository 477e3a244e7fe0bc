"""Data on its way out: sheets for people, and archives for other installations."""
