class BadQuery(Exception):
    """A query cannot be answered. `field` names the part at fault, as in "query.clauses.1.box"."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        # Both may quote the query, and JSON can spell half a surrogate pair, which no answer can hold.
        self.field, self.cause = (str(text).encode(errors="replace").decode() for text in (field, cause))

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"

    def under(self, parent: str) -> "BadQuery":
        return BadQuery(f"{parent}.{self.field}" if self.field else parent, self.cause)
