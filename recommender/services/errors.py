class Refusal(Exception):
    """A request that cannot be met. The message tells the user why; `field` names the input at fault."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
