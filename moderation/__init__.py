"""Suspensions, and visitors' reports of pages."""
