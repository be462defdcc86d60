class Error(Exception):
    """A refusal, or a server that cannot be had. `code` is Connect's, such as `not_found`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class Retry(Exception):
    """Raised by a handler to ask for another attempt, no sooner than `after` seconds from now."""

    def __init__(self, reason: str = "it asked to be tried again", after: float = 0) -> None:
        super().__init__(reason)
        self.after = after


def invalid(message: str) -> Error:
    return Error("invalid_argument", message)
