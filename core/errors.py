"""The one exception that users are meant to see."""


class SqlJuryError(Exception):
    """A fault that the user can mend. The message names the file, the place and the cause."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message
