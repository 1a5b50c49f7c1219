"""The rows of a UTF-8 text file, and a quick look at whether each line is one."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from tieout.errors import InputError, Location, Problem
from tieout.reading.headers import Line

SEPARATORS = (",", ";", "\t", "|")
PADDING = " \t\r\n\u00a0\u200b\ufeff"
MAX_ROW = 2**20
_START = 2**14
_BLOCK = 2**18
_MOST_BLANK_LINES = 100_000


class TidyFile(NamedTuple):
    rows: int
    padding: list[set[str]]  # For each column, what may stand around its cells.
    line_end: bytes
    blank_lines: list[int]  # For each one between the header and the last row, how many rows are above it.


def start_of(path: Path) -> str:
    with path.open(encoding="utf-8-sig") as text:
        return text.read(_START)


def separators_in(start: str) -> list[str]:
    """Those that a file which starts so may have. One of a single column is read with commas."""
    return [separator for separator in SEPARATORS if separator == "," or separator in start]


def text_rows(path: Path, file: str, separator: str) -> Iterator[Line]:
    """Each row, trimmed, with the line on which a text editor shows it."""
    line, size = 1, 0
    # Python's reader takes spaces before a quoted cell, but none after it.
    spaces = " \t".replace(separator, "")
    quoted = re.compile(f'("[^"]*")(?:[{spaces}]+(?![^{separator}\r\n]))?')

    def lines(text: IO[str]) -> Iterator[str]:
        nonlocal size
        while read := text.readline(MAX_ROW + 1):
            size += len(read) if read.isascii() else len(read.encode())
            if size > MAX_ROW:
                raise long_row(Location(file, line))
            if "\0" in read:
                raise InputError(
                    Problem.at(Location(file, line), "a NUL byte, so this is not text", "Export it again.")
                )
            starts_a_row = reader.line_num < line
            yield quoted.sub(r"\1", read) if starts_a_row and ('" ' in read or '"\t' in read) else read

    csv.field_size_limit(max(MAX_ROW, csv.field_size_limit()))
    with path.open(encoding="utf-8-sig", newline="") as text:
        reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if reader.line_num > line and any(_holds_a_row(cell, separator, len(cells)) for cell in cells):
                    raise csv.Error
                yield line, [cell.strip(PADDING) for cell in cells]
                line, size = reader.line_num + 1, 0
        except csv.Error:
            remedy = 'Close the quote, and write a quote inside a quoted cell twice ("").'
            raise InputError(Problem.at(Location(file, line), "a quote that does not close its cell", remedy)) from None


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """Whether the cell is what two lone quotes, such as ditto marks, make of the rows from one to the other."""
    return cell.startswith(("\r", "\n", separator)) and cell.count(separator) >= max(2, width - 1)


def long_row(where: Location) -> InputError:
    remedy = "Look for a quote that is never closed, or shorten the cell."
    return InputError(Problem.at(where, "a row of more than 1 MiB", remedy))


def as_tidy_file(path: Path, separator: str, width: int, header_line: int) -> TidyFile | None:
    """The file, if every line under its header is blank or is one row of `width` cells.

    This looks only at separators, quotes and line ends, so it costs little. DuckDB alone would not do: it passes
    over blank lines and surplus empty cells, which is how an unquoted 1,234.50 can look.
    """
    cell_bytes = bytes(set(range(256)) - set(f'{separator}"\r\n\0 '.encode()))
    rows, padding, blank_lines = 0, [set[str]() for _ in range(width)], list[int]()
    with path.open("rb") as source:
        above = [source.readline(MAX_ROW) for _ in range(header_line)]
        line_end = b"\r\n" if above[-1].endswith(b"\r\n") else b"\n"
        if any(b"\r" in line.removesuffix(line_end) or line.count(b'"') % 2 for line in above):
            return None
        empty_row = separator.encode() * (width - 1) + line_end
        while block := source.read(_BLOCK) + source.readline(_BLOCK):
            if not source.peek(1):
                block = block.rstrip(b"\r\n")
                block += line_end if block else b""
            with_spaces = block.translate(None, cell_bytes)
            punctuation = with_spaces.translate(None, b" ")
            if b'"' in punctuation:
                if b'  "' in block or b'" "' in block:  # DuckDB has readings of its own for these.
                    return None
                punctuation = re.sub(rb'"[^"\r\n\0]*"', b"", punctuation.replace(b'""', b""))
            count = len(punctuation) // len(empty_row)
            if punctuation != empty_row * count:
                lines = block.split(line_end)[:-1]
                if punctuation != b"".join(empty_row if line else line_end for line in lines):
                    return None
                blanks = [number for number, line in enumerate(lines) if not line]
                blank_lines += [rows + number - earlier for earlier, number in enumerate(blanks)]
                if len(blank_lines) > _MOST_BLANK_LINES:
                    return None
                count = len(lines) - len(blanks)
            rows += count
            possible = "\t" if block.isascii() else "\t\u00a0\u200b\ufeff"
            anywhere = {character for character in possible if character.encode() in block} - {separator}
            for of_column, has_space in zip(padding, _may_have_spaces(with_spaces, separator, width), strict=True):
                of_column |= anywhere | {" "} if has_space else anywhere
    return TidyFile(rows, padding, line_end, [at for at in blank_lines if at < rows])


def _may_have_spaces(rows: bytes, separator: str, width: int) -> list[bool]:
    """Which columns may have a space, in rows of which only the spaces and the punctuation are left.

    Trimming is slow, and often the only space is the one in each timestamp.
    """
    first = rows[: rows.find(b"\n") + 1]
    cells = first.split(separator.encode())
    if b'"' in first or len(cells) != width or rows != first * (len(rows) // max(len(first), 1)):
        return [b" " in rows] * width
    return [b" " in cell for cell in cells]
