"""Where progress is drawn."""

from typing import Any

from rich.console import Console


class ProgressConsole(Console):
    """Standard error, with a cursor that is never hidden: Ctrl-C would leave it so."""

    def __init__(self, **options: Any) -> None:
        super().__init__(stderr=True, **options)

    def show_cursor(self, show: bool = True) -> bool:
        """Leave the cursor alone."""
        return False
