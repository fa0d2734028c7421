"""From a file to text."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import BytesIO
from typing import Any

import chardet
from xopen import xopen

FilePath = str | os.PathLike[str]

MAX_BYTES = 2**32
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Left to choose among all code pages, the detector misreads most tables that have few accents.
_ENCODINGS = (*UNICODE, "cp1252")


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name before any error about its content."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


@contextmanager
def open_bytes(path: FilePath) -> Iterator[Any]:
    """Open a file, unpacked if its content is gzip, bzip2 or xz. ``-`` is standard input."""
    with ExitStack() as stack:
        source: Any = os.path.expanduser(path)
        if source != "-":  # by its descriptor, since xopen would believe a name that ends in .gz
            named = stack.enter_context(open(source, "rb"))
            source = stack.enter_context(open(named.fileno(), "rb", closefd=False))
        try:
            yield stack.enter_context(xopen(source, "rb", threads=0))
        except Exception as error:  # each decompressor has an error class of its own
            if isinstance(error, ValueError | MemoryError) or getattr(error, "errno", None):
                raise
            raise ValueError(f"The compressed file is damaged: {error}.") from None


def encoding_of(raw: bytes, candidates: Sequence[str] = _ENCODINGS) -> str:
    """Give the candidate that the bytes are written in, or UTF-8 if they are in none."""
    found = chardet.detect(
        raw, max_bytes=MAX_BYTES, include_encodings=candidates, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"


def read_text(path: FilePath, encoding: str | None = None) -> str:
    r"""Read a text file, compressed or not, with ``\n`` line ends and composed accents.

    Without ``encoding``, it is UTF-8, UTF-16 or Windows-1252.
    """
    raw = _read_bytes(path)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("This is a workbook or a zip archive. Save the table as CSV.")
    found = encoding or encoding_of(raw)
    try:
        text = raw.decode(found)
        # No Western word has four accents in a row; words in other scripts' code pages look so.
        if not encoding and "1252" in found and re.search(rb"[\x80-\xff]{4}", raw):
            raise UnicodeError
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}.") from None
    except UnicodeError:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise ValueError(f"It is not {tried} text. Give its encoding.") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise ValueError(f"Line {line} has a NUL character. Is it text? If so, give its encoding.")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def _read_bytes(path: FilePath) -> bytes:
    with open_bytes(path) as file:
        _check_size(os.fstat(file.fileno()).st_size)
        content = BytesIO()
        while content.write(file.read(2**20)):
            _check_size(content.tell())
        return content.getvalue()


def _check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(f"It holds more than {MAX_BYTES:,} bytes, which is the limit.")
