"""Open a file on this machine: find its form and its header."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem
from tieout.reading.forms import Form, form_of
from tieout.reading.headers import Line, best_header, fit
from tieout.reading.local_parts import ParquetPart, TextPart
from tieout.reading.part import Part, Reading, TableFile, empty_file, read_head, unreadable
from tieout.reading.partitions import expecting
from tieout.reading.schema import Schema
from tieout.reading.sheets import open_sheet
from tieout.reading.text import SEPARATORS, separators_in, start_of, text_rows
from tieout.reading.utf8 import as_utf8
from tieout.settings import TableSettings

_MARKUP = re.compile(r"(?is)(?=\s*(?:<|MIME-Version:)).*?(?:<html|<table|office:spreadsheet)")


class LocalFiles:
    """Opens files for DuckDB. One may be tried against several layouts, and is unpacked only once."""

    def __init__(self, engine: Duck) -> None:
        self._engine = engine
        self._utf8_copies: dict[tuple[Path, str | None], tuple[Path, str]] = {}
        self.head_of = lru_cache(len(SEPARATORS))(_head_of)  # Each source in turn looks at one file.

    def open_parts(self, files: Sequence[TableFile], schemas: Sequence[Schema], settings: TableSettings) -> list[Part]:
        return [self.open_part(file, schemas, settings) for file in files]

    def open_part(self, file: TableFile, schemas: Sequence[Schema], settings: TableSettings) -> Part:
        """The file under the header that fits one of the schemas best, even if that lacks columns."""
        part = self._open(file, schemas, expecting(file.folder_cells, schemas[0], settings))
        part.section = file.section(schemas[0].name)
        part.add_folder_cells(part.reading.file, file.folder_cells, settings)
        return part

    def as_utf8(self, file: TableFile, section: str, settings: TableSettings) -> tuple[Path, str]:
        """A text file as UTF-8, and the encoding that it had. `section` is where its settings stand."""
        assert file.path
        key = file.path, settings.encoding
        if key not in self._utf8_copies:
            with _reading(file):
                copy = as_utf8(file.path, file.name, section, settings.encoding, self._engine.scratch_file)
            self._utf8_copies[key] = copy
        return self._utf8_copies[key]

    def _open(self, file: TableFile, schemas: Sequence[Schema], settings: TableSettings) -> Part:
        path = file.path
        assert path
        with _reading(file):
            if not path.stat().st_size:
                raise empty_file(file.name)
            match form_of(path):
                case Form.XLSX | Form.XLS:
                    return open_sheet(self._engine, file, path, schemas, settings)
                case Form.PARQUET:
                    return ParquetPart(self._engine, file.name, path, schemas, settings)
            return self._open_text(file, schemas, settings)

    def _open_text(self, file: TableFile, schemas: Sequence[Schema], settings: TableSettings) -> Part:
        utf8, encoding = self.as_utf8(file, file.section(schemas[0].name), settings)
        start = start_of(utf8)
        if _MARKUP.match(start):
            remedy = "Open it in Excel and save it as .xlsx, or download it as CSV."
            raise InputError(Problem(file.name, "is a web page or Excel's XML, and not a workbook", remedy))
        declared = re.match('"?sep=(.)', start, re.IGNORECASE)
        tried = []
        for separator in [declared[1]] if declared and declared[1] in SEPARATORS else separators_in(start):
            head, fault = self.head_of(utf8, file.name, separator)
            header = best_header(head, schemas, settings)
            tried.append((header, separator, head, fault))
            if header.is_complete and len(header.candidates) > 1:
                break
        header, separator, head, fault = max(tried, key=lambda attempt: (fit(attempt[0]), len(attempt[0].names)))
        if fault and not header.is_complete:
            raise fault
        reading = Reading(file.name, "text", encoding=encoding, separator=separator)
        return TextPart(self._engine, reading, header, head, settings, utf8, separator)


def _head_of(path: Path, file: str, separator: str) -> tuple[list[Line], InputError | None]:
    return read_head(text_rows(path, file, separator))


@contextmanager
def _reading(file: TableFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.filename and Path(error.filename) == file.path:
            raise unreadable(file.name, error) from None
        raise
