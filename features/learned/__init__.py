"""The `semantic` extra at work: the model process, its clients, and the filling in of a library."""
