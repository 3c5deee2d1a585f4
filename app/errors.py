"""What can go wrong for a user. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Iterable


class AscertainError(Exception):
    """A fault that is shown to the user as its message, with no traceback."""


class InvalidError(AscertainError):
    """The input is wrong. `field` names the form field that the message belongs beside."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class UnauthenticatedError(AscertainError):
    """The caller has not shown who they are."""


class ForbiddenError(AscertainError):
    """The caller's role does not allow this."""


class NotFoundError(AscertainError):
    """There is no such thing, or none that the caller may know of."""


class ConflictError(AscertainError):
    """The request was made for a state of affairs that has since changed."""


class ThrottledError(AscertainError):
    """Too many attempts."""


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message: `a, b and c`, or the first few and a count of the rest."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
