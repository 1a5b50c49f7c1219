"""What the records of an .xls file show and the workbook reader does not: errors, the calendar, and what is hidden.

Such a file is a small file system ([MS-CFB]). Its stream `Workbook` is a run of records ([MS-XLS]).
"""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from tieout.reading.sheet_xml import SheetFacts

_FORMULA, _END, _CALENDAR, _COLUMNS, _SHEET, _TRUTH_OR_ERROR, _ROW = 0x06, 0x0A, 0x22, 0x7D, 0x85, 0x205, 0x208
_ERRORS = {0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!"}
_SMALL_STREAM, _SMALL_SECTOR, _DIRECTORY_ENTRY = 4096, 64, 128


def scan_records(path: Path, sheet_number: int) -> SheetFacts:
    """Find the facts of one sheet. Damage raises `struct.error`, `ValueError` or a `LookupError`."""
    stream = _workbook_stream(path.read_bytes())
    of_the_book = list(_records(stream, 0))
    facts = SheetFacts(counts_from_1904=(_CALENDAR, b"\1\0") in of_the_book)
    starts = [struct.unpack_from("<I", body)[0] for kind, body in of_the_book if kind == _SHEET]
    for kind, body in _records(stream, starts[sheet_number]):
        if kind == _ROW:
            row, height, options = struct.unpack_from("<H4xH4xH", body)
            if options & 0x20 or not height:
                facts.hidden_rows.add(row)
        elif kind == _COLUMNS:
            first, last, width, options = struct.unpack_from("<3H2xH", body)
            if options & 1 or not width:
                facts.hidden_columns.append(range(first, last + 1))
        elif kind == _TRUTH_OR_ERROR and body[7]:
            facts.cells_without_value[struct.unpack_from("<2H", body)] = _ERRORS.get(body[6], "#N/A")
        elif kind == _FORMULA and body[12:14] == b"\xff\xff" and body[6] == 2:
            facts.cells_without_value[struct.unpack_from("<2H", body)] = _ERRORS.get(body[8], "#N/A")
    return facts


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """The kind and the body of each record, from that position to the end of the sheet."""
    while position < len(stream):
        kind, size = struct.unpack_from("<2H", stream, position)
        if kind == _END:
            return
        yield kind, stream[position + 4 : position + 4 + size]
        position += 4 + size


def _workbook_stream(file: bytes) -> bytes:
    shift, directory_start, small_table_start, index_sector = struct.unpack_from("<30xH16xi8xi4xi", file)
    sectors = _split(file, 2**shift)[1:]
    # The header lists the first sectors of the table that chains sectors. Each further list ends with the next one's.
    index = _numbers(file[76:512])
    while index_sector >= 0 and len(index) < len(sectors):
        *more, index_sector = _numbers(sectors[index_sector])
        index += more
    table = _numbers(b"".join(sectors[number] for number in index if number >= 0))
    entries = _split(_chain(sectors, table, directory_start), _DIRECTORY_ENTRY)
    names = [entry[:64].decode("utf-16-le", "replace").partition("\0")[0].lower() for entry in entries]
    start, size = struct.unpack_from("<116xiI", entries[names.index("workbook" if "workbook" in names else "book")])
    if size < _SMALL_STREAM:
        small_streams = _chain(sectors, table, struct.unpack_from("<116xi", entries[0])[0])
        sectors, table = _split(small_streams, _SMALL_SECTOR), _numbers(_chain(sectors, table, small_table_start))
    return _chain(sectors, table, start)[:size]


def _chain(sectors: Sequence[bytes], table: Sequence[int], number: int) -> bytes:
    chained: list[bytes] = []
    while 0 <= number < len(sectors) and len(chained) < len(sectors):
        chained.append(sectors[number])
        number = table[number]
    return b"".join(chained)


def _split(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _numbers(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}i", data))
