"""Learned features: the two networks, and what is made of their answers. Only `networks` imports torch."""
