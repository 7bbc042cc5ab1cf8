"""The algorithms: arrays in, arrays out, no Django."""
