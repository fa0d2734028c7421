"""Numbers as people write them: with either decimal mark, and perhaps in groups of three."""

import re
from collections.abc import Iterable

#: What stands for a missing number.
MISSING = frozenset(
    ["", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "<null>"]
)
OTHER_MARK = {".": ",", ",": "."}

_SPACES = " \u00a0\u202f'\u2019"
_SIGN = "[-+\u2212]?"
_NUMBER = {
    mark: re.compile(
        rf"{_SIGN}(?:(?:\d+|[1-9]\d?\d?(?:[{other}{_SPACES}]\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        rf"(?:e{_SIGN}\d+)?|{_SIGN}inf(?:inity)?",
        re.IGNORECASE,
    )
    for mark, other in OTHER_MARK.items()
}
_TO_PLAIN = {
    mark: str.maketrans(f"{mark}\u2212", ".-", other + _SPACES)
    for mark, other in OTHER_MARK.items()
}
_AMOUNT = re.compile(r"[-(]?[$€£] ?-?[\d.,]+\)?|-?[\d.,]+\s?[%$€£]|\([\d.,]+\)|[\d.,]+-")


def to_number(cell: str, mark: str) -> float | None:
    """Read a cell with the given decimal mark: NaN if it is missing, None if it is no number."""
    if cell in MISSING:
        return float("nan")
    return float(cell.translate(_TO_PLAIN[mark])) if _NUMBER[mark].fullmatch(cell) else None


def looks_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, even in a form that we refuse, such as ``5%``."""
    return any(form.fullmatch(cell) for form in (*_NUMBER.values(), _AMOUNT))


def is_ambiguous(cell: str) -> bool:
    """Whether a cell is one number with a decimal point and another with a decimal comma."""
    return ("." in cell or "," in cell) and all(form.fullmatch(cell) for form in _NUMBER.values())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Give the mark that most cells show beyond doubt: ``1,5`` does, ``1,500`` does not."""
    point, comma = _NUMBER.values()
    lead = sum(bool(point.fullmatch(cell)) - bool(comma.fullmatch(cell)) for cell in cells)
    return None if lead == 0 else "." if lead > 0 else ","
