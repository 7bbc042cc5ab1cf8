"""Checking a library, copying it, and bringing it back."""
