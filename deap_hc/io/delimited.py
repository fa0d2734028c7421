"""CSV and TSV as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import islice, pairwise

from deap_hc.io.numbers import MISSING, looks_numeric, to_number
from deap_hc.io.table import (
    SAMPLE_CELLS,
    SAMPLE_ROWS,
    Record,
    Table,
    check_width,
    fold,
    make_unique,
)

DELIMITERS = ",;\t|"
_ID_NAMES = ("id", "unnamed: 0")  # the second is pandas's index, read and written again
_PROBED_COLUMNS = 30


def detect_delimiter(data: bytes, candidates: str = DELIMITERS) -> str:
    """Give the character between cells."""
    lines = data[:4096].decode(errors="ignore").splitlines()
    sample = "\n".join(lines[: min(max(3, len(lines) - 1), 16)])  # the last line may be cut short
    present = [candidate for candidate in candidates if candidate in sample]
    if len(present) <= 1:
        return present[0] if present else ","
    from clevercsv import Detector  # slow to import, and most files leave no doubt

    dialect = Detector().detect(sample, delimiters=present)
    return str(dialect.delimiter) if dialect and dialect.delimiter else present[0]


def read_records(data: bytes, delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """Give the rows that are not empty."""
    reader = csv.reader(
        map(bytes.decode, BytesIO(data)), delimiter=delimiter, skipinitialspace=True
    )
    line = first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise ValueError(f"Line {line}: {error}. Is a quote left open?") from None


def parse_delimited(data: bytes) -> Table:
    """Find the header, and leave the rows to the table."""
    delimiter = detect_delimiter(data)
    head = _head(read_records(data, delimiter))
    at = _find_header([cells for _, cells in head])
    line, names = head[at]
    follows_cells = at > 0 and 2 * sum(map(bool, head[at - 1][1])) >= max(4, len(names))
    if _is_data(names, [cells for _, cells in head[at + 1 :]], follows_cells):
        raise ValueError(
            f"Line {line} is the first to fill every column, but it holds data. A header must "
            "name each column, and no row may have more cells than the header."
        )
    has_row_names = not names[0] and any(cells[0] for _, cells in head[at + 1 :])  # pandas, R
    if has_row_names:
        names[0] = make_unique([*names, "id"])[-1]
    first_line = head[at + 1][0] if at + 1 < len(head) else data.count(b"\n") + 2
    body = b"".join(data.split(b"\n", first_line - 1)[first_line - 1 :])
    if len(names) == 1:  # then an empty row is a missing value
        body = re.sub(rb'(?m)^(?:"")?\n', b"?\n", body.rstrip(b"\n") + b"\n") if body else body
    names = make_unique([" ".join(name.splitlines()) for name in names])
    records = partial(read_records, body, delimiter, first_line)
    table = Table(names, records, _without_empty_rows(body, delimiter), line, delimiter)
    ids = [name for name in names if fold(name) in _ID_NAMES] + names[:1] * has_row_names
    table.id_column, table.unused = next(iter(ids), None), set(ids)
    return table


def _without_empty_rows(body: bytes, delimiter: str) -> bytes:
    if b'"' in body:  # a line may be part of a cell, which only `read_records` can tell
        return body
    return re.sub(rb"\n[%b \t\xa0\xc2]+(?=\n|\Z)" % delimiter.encode(), b"", body)


def _head(records: Iterator[Record]) -> list[Record]:
    head, n_cells = [], 0
    for line, cells in islice(records, SAMPLE_ROWS):
        check_width(len(cells))
        head.append((line, [cell.strip() for cell in cells]))
        n_cells += len(cells) - cells.count("")
        if n_cells > SAMPLE_CELLS and len(head) > 10:
            break
    if not head:
        raise ValueError("It is empty.")
    return head


def _find_header(rows: list[list[str]]) -> int:
    """Give the first row that fills the columns in use, which titles and notes above do not."""
    later = rows[len(rows) // 2 :]
    width = sorted(map(len, later))[(len(later) - 1) // 2]
    columns = enumerate(zip(*(row for row in later if len(row) == width), strict=True))
    used = [position for position, cells in columns if position and any(cells)]
    fills = (all(i < len(row) and row[i] for i in used) for row in rows)
    return next((at for at, is_full in enumerate(fills) if is_full), 0)


def _is_data(row: list[str], below: list[list[str]], follows_cells: bool) -> bool:
    """Whether a row is like those below it, and not a header whose names are numbers."""
    probed = sorted({*range(min(len(row), _PROBED_COLUMNS)), len(row) - 1})
    cells = {i: row[i] for i in probed if row[i] not in MISSING}
    numbers = [cell for cell in cells.values() if looks_numeric(cell)]
    words = {i: cell for i, cell in cells.items() if not looks_numeric(cell)}
    familiar = sum(
        any(cell == other[i] for other in below if i < len(other)) for i, cell in words.items()
    )
    if 2 * (len(numbers) + familiar) < len(cells):
        return False
    if familiar or (numbers and follows_cells) or len(set(numbers)) < len(numbers):
        return True
    if "/" in row[-1] and numbers:
        return True
    values = [to_number(cell, ",") or to_number(cell, ".") or 0 for cell in numbers]
    # Names may be times or wavelengths: in even steps, or in order for longer than chance allows.
    steps = {round(b - a, 6) for a, b in pairwise(values)}
    is_scale = len({step > 0 for step in steps} if len(values) > 5 else steps) <= 1
    if not words:
        return not (is_scale and (len(numbers) > 5 or numbers[:2] in (["0"], ["0", "1"])))
    return not (is_scale or all(map(str.isdigit, numbers)))
