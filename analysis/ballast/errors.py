"""What can go wrong, and how a misspelt name is explained."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The user can mend this. The text names the file and the cause."""


class ReplayError(RuntimeError):
    """A run could not be repeated."""


def suggest(unknown: object, known: Iterable[object]) -> str:
    """The end of an "unknown name" message."""
    names = [str(name) for name in known]
    if isinstance(unknown, str) and (close := difflib.get_close_matches(unknown, names, n=1, cutoff=0.75)):
        return f'; did you mean "{close[0]}"?'
    if not names:
        return "; there are none"
    return f"; the choices are {', '.join(names[:30])}{'...' if len(names) > 30 else ''}"
