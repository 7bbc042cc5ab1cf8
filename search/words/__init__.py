"""Search by words. Nothing here loads WordNet: what a search needs is in the database."""
