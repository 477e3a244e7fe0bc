"""A member's own page, which is their app."""
