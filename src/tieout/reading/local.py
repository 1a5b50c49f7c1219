"""Open a file on this machine: find its form, its sheet and its header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, shown
from tieout.reading.headers import Header, Line, best_header, fit, plain_name
from tieout.reading.local_parts import ParquetPart, StreamedPart, TextPart
from tieout.reading.part import HEAD_ROWS, Part, Reading, TableFile, empty_file, unreadable
from tieout.reading.schema import Schema
from tieout.reading.text import SEPARATORS, text_rows
from tieout.reading.utf8 import as_utf8
from tieout.reading.workbook import Sheet, sheet_names
from tieout.settings import TableSettings, setting_advice


class LocalFiles:
    """Opens files for DuckDB. One may be tried against several layouts, and is unpacked only once."""

    def __init__(self, engine: Duck) -> None:
        self._engine = engine
        self._utf8_copies: dict[tuple[Path, str | None], tuple[Path, str]] = {}

    def open_parts(self, files: Sequence[TableFile], schemas: Sequence[Schema], settings: TableSettings) -> list[Part]:
        return [self.open_part(file, schemas, settings) for file in files]

    def open_part(self, file: TableFile, schemas: Sequence[Schema], settings: TableSettings) -> Part:
        """The file under the header that fits one of the schemas best, even if that lacks columns."""
        path = file.path
        assert path
        try:
            if not path.stat().st_size:
                raise empty_file(file.name)
            match path.suffix.lower():
                case ".xlsx":
                    return self._open_sheet(file, path, schemas, settings)
                case ".parquet":
                    return ParquetPart(self._engine, file.name, path, schemas, settings)
            return self._open_text(file, path, schemas, settings)
        except OSError as error:
            if error.filename and Path(error.filename) == path:
                raise unreadable(file.name, error) from None
            raise

    def _open_text(self, file: TableFile, path: Path, schemas: Sequence[Schema], settings: TableSettings) -> Part:
        key = path, settings.encoding
        if key not in self._utf8_copies:
            copy = as_utf8(path, file.name, schemas[0].name, settings.encoding, self._engine.scratch_file)
            self._utf8_copies[key] = copy
        utf8, encoding = self._utf8_copies[key]
        with utf8.open(encoding="utf-8-sig") as text:
            declared = re.match('"?sep=(.)', text.readline(20), re.IGNORECASE)
        tried = []
        for separator in [declared[1]] if declared and declared[1] in SEPARATORS else SEPARATORS:
            head, fault = _head(text_rows(utf8, file.name, separator))
            header = best_header(head, schemas, settings)
            tried.append((header, separator, head, fault))
            if header.is_complete and len(header.candidates) > 1:
                break
        header, separator, head, fault = max(tried, key=lambda each: (fit(each[0]), len(each[0].names)))
        if fault and not header.is_complete:
            raise fault
        reading = Reading(file.name, "text", encoding=encoding, separator=separator)
        return TextPart(self._engine, reading, header, head, settings, utf8, separator)

    def _open_sheet(self, file: TableFile, path: Path, schemas: Sequence[Schema], settings: TableSettings) -> Part:
        """The sheet that was chosen, or else the only one with the table's columns."""
        names = [file.sheet] if file.sheet else sheet_names(path, file.name)
        names = [name for name in names if plain_name(name) not in map(plain_name, file.foreign_sheets)] or names
        parts = {}
        for name in names:
            label = replace(file, sheet=name).label if file.sheet or len(names) > 1 else file.name
            sheet = Sheet(path, label, name)
            head, _ = _head(sheet.rows())
            header = best_header(head, schemas, settings)
            parts[name] = StreamedPart(self._engine, Reading(label, "xlsx"), header, head, settings, sheet.rows)
        fitting = [name for name, part in parts.items() if _nearly_fits(part.header)]
        if len(fitting) > 1:
            found = f"sheets {' and '.join(map(shown, fitting))} could each be {schemas[0].name}"
            raise InputError(Problem(file.name, found, setting_advice(schemas[0].name, "sheet", fitting[0])))
        return max(parts.values(), key=lambda part: fit(part.header))


def _nearly_fits(header: Header) -> bool:
    return header.is_complete or (len(header.missing) == 1 and len(header.candidates) >= 3)


def _head(rows: Iterator[Line]) -> tuple[list[Line], InputError | None]:
    """The first rows, as far as they can be read. A fault among them is met again when all rows are read."""
    head: list[Line] = []
    try:
        head.extend(islice(rows, HEAD_ROWS))
    except InputError as error:
        return head, error
    return head, None
