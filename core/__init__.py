"""Plumbing that every app shares. It knows nothing of Gin Rummy."""
