"""From a file to text."""

import gzip
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from charset_normalizer import from_bytes

FilePath = str | os.PathLike[str]

MAX_BYTES = 2**32
# Left to choose among all code pages, the detector misreads most tables that have few accents.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name before any error about its content."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_text(path: FilePath, encoding: str | None = None) -> str:
    r"""Read a text file, gzipped or not, with ``\n`` line ends and composed accents.

    Without ``encoding``, it is UTF-8, UTF-16 with a byte-order mark, or Windows-1252.
    """
    raw = _read_bytes(path)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("This is a workbook or a zip archive. Save the table as CSV.")
    try:
        text = raw.decode(encoding) if encoding else _decode(raw)
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}.") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise ValueError(f"Line {line} has a NUL character. Is it text? If so, give its encoding.")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def _decode(raw: bytes) -> str:
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    # No Western word has four accents in a row; words in other scripts' code pages look so.
    if match is None or (match.encoding == "cp1252" and re.search(rb"[\x80-\xff]{4}", raw)):
        raise ValueError("It is not UTF-8, UTF-16 or Windows-1252 text. Give its encoding.")
    return str(match)


def _read_bytes(path: FilePath) -> bytes:
    with open(os.path.expanduser(path), "rb") as file:
        _check_size(os.fstat(file.fileno()).st_size)
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return file.read()
        unpacked, stream = BytesIO(), gzip.GzipFile(fileobj=file)
        try:
            while unpacked.write(stream.read(2**20)):
                _check_size(unpacked.tell())
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"The gzip file is damaged: {error}.") from None
        return unpacked.getvalue()


def _check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(f"It holds more than {MAX_BYTES:,} bytes, which is the limit.")
