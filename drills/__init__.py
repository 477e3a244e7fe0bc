"""Faults inflicted on real processes that each drill starts for itself. `make drill` runs them."""
