"""Files and sheets that are not read, though their names or headers look like a table's."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePosixPath

from tieout.engines.duck import open_duck
from tieout.errors import InputError, shown
from tieout.money import reporting_currency
from tieout.reading.folders import InputFolder
from tieout.reading.headers import Header
from tieout.reading.local import LocalFiles
from tieout.reading.part import TableFile
from tieout.reading.schema import Schema
from tieout.settings import TableSettings, as_toml, setting_advice
from tieout.sources.file_names import is_table_file, suggested_table, visible_entries
from tieout.sources.tables.schemas import FX_RATES, TABLES, rate_layouts

# The search serves only a message, so it must stay quick in any folder.
_DEEPEST_FOLDER = 2
_MOST_ENTRIES = 2000
_MOST_OPENED = 30
_LARGEST_OPENED = 2**25
_MOST_NAMED = 5
_OTHER_TABLE_ENDINGS = (
    ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".ndjson", ".xml", ".tab", ".dat", ".avro", ".orc",
    ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar", "",
)  # fmt: skip


@dataclass(frozen=True)
class Lookalike:
    file: TableFile
    has_like_name: bool
    is_readable: bool = True  # It is a kind of file that tieout reads, or a folder.
    is_hidden: bool = False  # A hidden sheet.
    header: Header | None = None  # None: it was not opened.

    @property
    def has_all_columns(self) -> bool:
        return bool(self.header and self.header.is_complete)


def layouts_of(table: str) -> list[Schema]:
    if table == FX_RATES.name:
        return rate_layouts(reporting_currency().code, TableSettings())
    return [schema for schema in TABLES if schema.name == table]


def like_named(folder: InputFolder, table: str) -> list[Lookalike]:
    """The lookalikes that a name alone gives away. No table is opened."""
    return [lookalike for lookalike in _unclaimed(folder, table) if lookalike.has_like_name]


def find_lookalikes(folder: InputFolder, table: str, settings: TableSettings) -> list[Lookalike]:
    """The lookalikes by name or by header, the likeliest first."""
    found = sorted(_unclaimed(folder, table), key=lambda lookalike: not lookalike.has_like_name)
    if found:
        with open_duck() as engine:
            files = LocalFiles(engine)
            found[:_MOST_OPENED] = [
                _with_header(files, lookalike, table, settings) for lookalike in found[:_MOST_OPENED]
            ]
    found = [lookalike for lookalike in found if lookalike.has_like_name or lookalike.has_all_columns]
    return sorted(found, key=lambda file: (file.is_hidden, not file.has_all_columns, not file.is_readable))


def describe(lookalikes: Sequence[Lookalike]) -> str:
    labels = [shown(lookalike.file.label) + " (hidden)" * lookalike.is_hidden for lookalike in lookalikes[:_MOST_NAMED]]
    more = f" and {len(lookalikes) - _MOST_NAMED:,} more" if len(lookalikes) > _MOST_NAMED else ""
    return f"{', '.join(labels)}{more} {'looks' if len(lookalikes) == 1 else 'look'} like it"


def remedy_for(lookalikes: Sequence[Lookalike], table: str) -> str:
    """How to have the likeliest one read."""
    first, *others = lookalikes
    # Naming one of several would leave the others out.
    parts = f"If they are parts of one table, put them in a folder {table}/. " if others else ""
    if not first.is_readable:
        return f"{parts}tieout does not read that kind of file: save it as {table}.csv or {table}.xlsx"
    advice = setting_advice(table, "file", first.file.name)
    sheet = f" and on the next line: sheet = {as_toml(first.file.sheet)}" if first.file.sheet else ""
    return f"{parts}If {shown(first.file.label) if others else 'that'} is the whole table, name it. {advice}{sheet}"


def _unclaimed(folder: InputFolder, table: str) -> Iterator[Lookalike]:
    """Each file, folder of parts and sheet whose name does not speak of another table."""
    for name, is_folder in islice(_walk(folder), _MOST_ENTRIES):
        path = PurePosixPath(name)
        suggested, file = suggested_table(path.name), TableFile(name, folder.path(name))
        if is_table_file(path.name) and not is_folder:
            if folder.is_workbook(name):
                yield from _sheets(folder, file, suggested, table)
            elif suggested in (table, None):
                yield Lookalike(file, suggested == table)
        elif suggested == table and (is_folder or path.suffix.lower() in _OTHER_TABLE_ENDINGS):
            yield Lookalike(file, has_like_name=True, is_readable=is_folder)


def _walk(folder: InputFolder) -> Iterator[tuple[str, bool]]:
    """Names and whether each is a folder, the nearest first. A folder that speaks of a table is not entered."""
    parents = [""]
    for parent in parents:
        with suppress(InputError):
            for entry, is_folder in visible_entries(folder, parent).items():
                name = f"{parent}/{entry}".removeprefix("/")
                if is_folder and not suggested_table(entry) and name.count("/") < _DEEPEST_FOLDER:
                    parents.append(name)
                yield name, is_folder


def _sheets(folder: InputFolder, file: TableFile, suggested: str | None, table: str) -> Iterator[Lookalike]:
    if suggested == table:
        yield Lookalike(file, has_like_name=True)
        return
    with suppress(InputError):
        for sheet, is_visible in folder.sheets(file.name).items():
            by_sheet = suggested_table(sheet) or suggested
            if by_sheet in (table, None):
                yield Lookalike(replace(file, sheet=sheet), by_sheet == table, is_hidden=not is_visible)


def _with_header(files: LocalFiles, lookalike: Lookalike, table: str, settings: TableSettings) -> Lookalike:
    path = lookalike.file.path
    with suppress(InputError, OSError):
        if lookalike.is_readable and path and path.is_file() and path.stat().st_size <= _LARGEST_OPENED:
            return replace(lookalike, header=files.open_part(lookalike.file, layouts_of(table), settings).header)
    return lookalike
