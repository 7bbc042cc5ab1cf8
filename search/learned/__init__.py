"""How the clauses use the `semantic` extra's features, where a library has them."""
