"""Which files, or which sheets, hold each table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tieout.errors import InputError, Problem, Problems, shown
from tieout.settings import TableSettings, nearest
from tieout.tables.headers import paste, plain
from tieout.tables.schema import TABLES
from tieout.tables.workbook import sheet_names

_ENDING = re.compile(r"(\.(csv|tsv|txt))?\.zip$|\.(csv|tsv|txt)(\.gz)?$|\.(xlsx|parquet)$", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    path: Path
    name: str  # The path within the input folder.
    sheet: str | None = None

    @property
    def label(self) -> str:
        return f"{self.name}[{self.sheet}]" if self.sheet else self.name


def is_hidden(name: str) -> bool:
    """Lock files of Excel, and markers left by Spark, macOS and Windows. A Delta table's log is not to be ignored."""
    is_marker = name.startswith("_") and not _ENDING.search(name) and name != "_delta_log"
    return is_marker or name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def lookalikes(table: str, names: Iterable[str], settings: TableSettings) -> Iterator[str]:
    """Warnings for files and sheets such as `refunds (1).csv`, which may hold more of a table and are not read."""
    for name in () if settings.file or settings.sheet else names:
        if plain(name.rpartition("[")[2]).startswith(plain(table)) and not is_named(name.rpartition("[")[2], table):
            yield f"{name} was not read. If it holds {table}, put the parts in a folder {table}/, or set `file`."


def is_table_file(name: str) -> bool:
    return bool(_ENDING.search(name)) and not is_hidden(name)


def is_named(name: str, table: str) -> bool:
    stem = plain(_ENDING.sub("", name))
    return stem == plain(table) or (table == "fx_rates" and stem == "eurofxrefhist")


def in_name_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name.casefold(), name))


def empty_file(name: str) -> InputError:
    return InputError(Problem(name, "is empty (zero bytes)", "Export it again. An empty table needs its header row."))


def empty_folder(name: str) -> InputError:
    return InputError(Problem(name, "is an empty folder", "Put the table's files in it."))


def check_candidates(folder: str, table: str, candidates: Sequence[str], settings: TableSettings) -> None:
    """One candidate is right, and none only where the table may be left out."""
    if settings.absent and (candidates or settings.file):
        found = f"[{table}] says absent = true, but there is {shown(settings.file or candidates[0])}"
        raise InputError(Problem(folder, found, "Remove the one or the other."))
    if len(candidates) > 1:
        remedy = f"Remove one, or choose. {paste(table, 'file', candidates[0])}"
        raise InputError(Problem(folder, f"{' and '.join(map(shown, candidates))} could each be {table}", remedy))
    if not candidates and settings.file:
        raise InputError(Problem(folder, f"no file matches {shown(settings.file)}", f"Correct [{table}] file."))
    if not candidates and not settings.absent and table != "fx_rates":
        remedy = f"Add {table}.csv. {paste(table, 'file', 'its name.csv')} or, if there are none: absent = true"
        raise InputError(Problem(folder, f"no {table} table", remedy))


def find_sources(folder: Path, table: str, settings: TableSettings, warnings: list[str]) -> list[Source]:
    entries = [folder / name for name in in_name_order(path.name for path in folder.iterdir())]
    if settings.file:
        paths = _matching(folder, settings.file)
        candidates = {settings.file: [source for path in paths for source in _parts(folder, path)]} if paths else {}
    else:
        named = [path for path in entries if is_named(path.name, table) and (path.is_dir() or is_table_file(path.name))]
        candidates = {path.name: _parts(folder, path) for path in named}
        sheets, unreadable = [], Problems()
        for path in filter(_may_hold_any_table, entries):
            with unreadable.collecting():
                sheets += [Source(path, path.name, sheet) for sheet in sheet_names(path, path.name)]
        for source in sheets:
            if plain(source.sheet or "") == plain(settings.sheet or table) and not (settings.sheet and named):
                candidates[source.name if source.name not in candidates else source.label] = [source]
        if not (candidates or settings.absent or table == "fx_rates"):
            unreadable.raise_if_any()
        others = [path.name for path in entries if is_table_file(path.name)] + [source.label for source in sheets]
        warnings += lookalikes(table, others, settings)
    check_candidates(str(folder), table, list(candidates), settings)
    return [_with_sheet(source, settings.sheet) for sources in candidates.values() for source in sources]


def _with_sheet(source: Source, wanted: str | None) -> Source:
    if source.sheet or not wanted or source.path.suffix.lower() != ".xlsx":
        return source
    names = sheet_names(source.path, source.name)
    if not (
        chosen := [name for name in names if name == wanted] or [each for each in names if plain(each) == plain(wanted)]
    ):
        raise InputError(Problem(source.name, f"no sheet {shown(wanted)}", nearest(wanted, names)))
    return Source(source.path, source.name, chosen[0])


def _may_hold_any_table(path: Path) -> bool:
    is_workbook = path.suffix.lower() == ".xlsx" and is_table_file(path.name) and path.is_file()
    return is_workbook and not any(is_named(path.name, schema.name) for schema in TABLES)


def _matching(folder: Path, pattern: str) -> list[Path]:
    if (folder / pattern).exists():  # First as a name, which may have brackets of its own.
        return [folder / pattern]
    found = [str(path) for path in folder.glob(pattern) if not is_hidden(path.name)]
    return [Path(name) for name in in_name_order(found)]


def _parts(folder: Path, path: Path) -> list[Source]:
    name = path.relative_to(folder).as_posix()
    if not path.is_dir():
        return [Source(path, name)]
    names = in_name_order(each.name for each in path.iterdir() if not is_hidden(each.name))
    if strangers := [each for each in names if not is_table_file(each) and not (path / each).is_dir()]:
        remedy = "Save it as .csv, .xlsx or .parquet, or move it out of the folder."
        raise InputError(Problem(f"{name}/{strangers[0]}", "is not a kind of file that tieout reads", remedy))
    if not names:
        raise empty_folder(name)
    return [source for each in names for source in _parts(folder, path / each)]
