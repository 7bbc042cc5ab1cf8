class BadQuery(Exception):
    """A query cannot be answered. `field` names the part at fault, as in "query.clauses.1.box"."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field, self.cause = field, str(cause)

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"

    def under(self, parent: str) -> "BadQuery":
        return BadQuery(f"{parent}.{self.field}" if self.field else parent, self.cause)
