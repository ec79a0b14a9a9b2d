"""Numbers for people, and users' names kept as plain text in every format."""

import math
import re
from collections.abc import Iterable

_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",  # after a row's end, this and the star would be read as its options
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def shortened(text: str, most: int = 40) -> str:
    """For a figure. Both ends are kept, since names that share one tend to differ at the other."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(c, c) for c in printable(text)))


def spreadsheet(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, bool):
        return str(value).lower()
    return "'" + value if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def slug(text: str) -> str:
    """Safe as a file name, a link and an argument of \\includegraphics."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:80] or "result"


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def sentence(text: str) -> str:
    return text and text[0].upper() + text[1:].rstrip(".") + "."


def number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "–"
    whole = 10 ** (digits - 1) <= abs(value) < 1e9
    return re.sub("^-", "−", f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}")


def with_interval(mean: float, half_width: float) -> str:
    """The half-width gets two digits, and the mean as many decimals."""
    if not abs(mean) * 1e-9 < half_width < math.inf:
        return number(mean, 6)
    if not 1e-6 <= half_width <= 1e7:
        return f"{number(mean)} ± {half_width:.2g}"
    decimals = max(0, 1 - math.floor(math.log10(half_width)))
    return f"{mean:z,.{decimals}f} ± {half_width:,.{decimals}f}".replace("-", "−")
