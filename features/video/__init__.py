"""Cuts videos into shots, and has the catalog record each shot as an item."""
