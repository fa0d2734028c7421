"""Numbers in sentences."""


def counted(number: int, noun: str) -> str:
    """Give ``"1 rule"``, ``"1,200 rules"`` or ``"2 classes"``."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"
