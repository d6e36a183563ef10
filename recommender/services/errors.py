class Refusal(Exception):
    """A request that cannot be met. The message tells the user why; `field` names the input at fault."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class RowRefusals(Refusal):
    """Faults in one field of a list's rows, by position."""

    def __init__(self, messages: dict[int, str], *, rows: str, field: str = "") -> None:
        super().__init__(next(iter(messages.values())))
        self.by_path = {f"{rows}[{row}].{field}".rstrip("."): [text] for row, text in messages.items()}
