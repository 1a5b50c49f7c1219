"""Which files, or which sheets, hold each of our tables. Both engines find their inputs here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import PurePath

from tieout.doubts import Doubt, doubt
from tieout.errors import InputError, Problem, Problems, shown
from tieout.reading.folders import InputFolder
from tieout.reading.headers import plain_name
from tieout.reading.part import TableFile
from tieout.reading.partitions import folder_cells
from tieout.settings import TableSettings, nearest, setting_advice
from tieout.sources.file_names import in_name_order, is_hidden, is_named, is_table_file, visible_entries
from tieout.sources.tables.lookalikes import Lookalike, describe, find_lookalikes, like_named, remedy_for
from tieout.sources.tables.schemas import FX_RATES, TABLES


@dataclass
class Found:
    files: list[TableFile] = field(default_factory=list)  # In reading order.
    doubts: list[Doubt] = field(default_factory=list)


def find_table(folder: InputFolder, table: str, settings: TableSettings) -> Found:
    """A table's files. There must be one candidate, and none only where the table may be left out."""
    found = Found()
    if settings.file:
        files = [file for entry in _matching(folder, settings.file) for file in _files_of(folder, *entry)]
        candidates = {settings.file: files} if files else {}
    else:
        candidates = _named_candidates(folder, table, settings, found.doubts)
    _check_candidates(folder.location, table, list(candidates), settings)
    if not candidates and (settings.file or not (settings.absent or table == FX_RATES.name)):
        raise InputError(_missing_table(folder, table, settings))
    if not (candidates or found.doubts) and (lookalikes := like_named(folder, table)):
        found.doubts.append(_table_unread(table, lookalikes, is_absent=settings.absent))
    other_tables = tuple(schema.name for schema in TABLES if schema.name != table)
    for files in candidates.values():
        found.files = [
            replace(_with_sheet(folder, file, settings.sheet), foreign_sheets=other_tables) for file in files
        ]
    return found


def has_table(folder: InputFolder, table: str, settings: TableSettings) -> bool:
    """Whether the folder has a candidate for the table, or the settings say that it should."""
    return bool(settings.file or _named_candidates(folder, table, settings, []))


def _named_candidates(
    folder: InputFolder, table: str, settings: TableSettings, doubts: list[Doubt]
) -> dict[str, list[TableFile]]:
    """Files and folders named after the table, and its sheet in any workbook that is named after no table."""
    entries = visible_entries(folder)
    named = [
        name for name, is_folder in entries.items() if is_named(name, table) and (is_folder or is_table_file(name))
    ]
    candidates = {name: _files_of(folder, name, entries[name]) for name in named}
    workbooks, unreadable = {}, Problems()
    for name, is_folder in entries.items():
        is_unclaimed = is_table_file(name) and not any(is_named(name, schema.name) for schema in TABLES)
        if is_unclaimed and not is_folder and folder.is_workbook(name):
            with unreadable.collecting():
                workbooks[name] = folder.sheets(name)
    for name, sheets in {} if settings.sheet and named else workbooks.items():
        for sheet in _sheets_named(sheets, settings.sheet or table, may_be_hidden=bool(settings.sheet)):
            file = TableFile(name, folder.path(name), sheet)
            candidates[file.label if file.name in candidates else file.name] = [file]
    if not (candidates or settings.absent or table == FX_RATES.name):
        unreadable.raise_if_any()
    if not settings.sheet:
        titles = {name: name for name in entries if is_table_file(name)}
        for name, sheets in workbooks.items():
            for sheet, is_visible in sheets.items():
                if is_visible:
                    titles[f"{name}[{sheet}]"] = sheet
                elif name not in candidates and plain_name(sheet).startswith(plain_name(table)):
                    text = f"{name}[{sheet}] is hidden, and was not read. If it holds {table}, unhide it."
                    doubts.append(doubt("table_sheet_hidden", text, file=name, sheet=sheet, table=table))
        for label, title in titles.items():
            if plain_name(title).startswith(plain_name(table)) and not is_named(title, table):
                advice = f"put the parts in a folder {table}/, or set `file`"
                text = f"{label} was not read. If it holds {table}, {advice}."
                doubts.append(doubt("table_part_unread", text, file=label, table=table))
    return candidates


def _table_unread(table: str, lookalikes: Sequence[Lookalike], *, is_absent: bool) -> Doubt:
    remedy = "To read it, remove absent = true. " * is_absent + remedy_for(lookalikes, table)
    return doubt(
        "table_unread",
        f"No {table} table was read, but {describe(lookalikes)}. {remedy}",
        table=table,
        is_absent=is_absent,
        lookalikes=[lookalike.file.label for lookalike in lookalikes],
        hidden=[lookalike.file.label for lookalike in lookalikes if lookalike.is_hidden],
        file=lookalikes[0].file.name,
        sheet=lookalikes[0].file.sheet,
        is_readable=lookalikes[0].is_readable,
    )


def _check_candidates(location: str, table: str, candidates: Sequence[str], settings: TableSettings) -> None:
    if settings.absent and (candidates or settings.file):
        found = f"[{table}] says absent = true, but there is {shown(settings.file or candidates[0])}"
        raise InputError(Problem(location, found, "Remove the one or the other."))
    if len(candidates) > 1:
        remedy = f"Remove one, or choose. {setting_advice(table, 'file', candidates[0])}"
        raise InputError(Problem(location, f"{' and '.join(map(shown, candidates))} could each be {table}", remedy))


def _missing_table(folder: InputFolder, table: str, settings: TableSettings) -> Problem:
    if settings.file:
        found, remedy = f"no file matches {shown(settings.file)}", f"Correct [{table}] file."
    else:
        advice = setting_advice(table, "file", "its name.csv", ("absent", True))
        found, remedy = f"no {table} table", f"Add {table}.csv, name its file, or say that there are none. {advice}"
    if lookalikes := find_lookalikes(folder, table, settings):
        found, remedy = f"{found}, but {describe(lookalikes)}", remedy_for(lookalikes, table)
        remedy += "" if settings.file else " (or, if there are none: absent = true)"
    return Problem(folder.location, found, remedy)


def _with_sheet(folder: InputFolder, file: TableFile, wanted: str | None) -> TableFile:
    if file.sheet or not wanted or not folder.is_workbook(file.name):
        return file
    names = folder.sheets(file.name)
    chosen = _sheets_named(names, wanted, may_be_hidden=True)
    if not chosen:
        raise InputError(Problem(file.name, f"no sheet {shown(wanted)}", nearest(wanted, names)))
    return replace(file, sheet=chosen[0])


def _sheets_named(sheets: dict[str, bool], wanted: str, *, may_be_hidden: bool) -> list[str]:
    """The sheets of that name, in any case and spacing. A hidden one needs its exact name, or no visible rival."""
    if may_be_hidden and wanted in sheets:
        return [wanted]
    named = [name for name in sheets if plain_name(name) == plain_name(wanted)]
    return [name for name in named if sheets[name]] or (named if may_be_hidden else [])


def _matching(folder: InputFolder, pattern: str) -> list[tuple[str, bool]]:
    """What a name or a pattern finds, and whether each is a folder. A name wins, as it may have brackets of its own."""
    found = {"": True}
    for step in PurePath(pattern).parts:
        parents, found = [name for name, is_folder in found.items() if is_folder], {}
        for parent in parents:
            entries = folder.entries(parent)
            names = (
                [step] if step in entries else [name for name in entries if fnmatch(name, step) and not is_hidden(name)]
            )
            found |= {f"{parent}/{name}".removeprefix("/"): entries[name] for name in names}
    return [(name, found[name]) for name in in_name_order(found)]


def _files_of(folder: InputFolder, name: str, is_folder: bool) -> list[TableFile]:
    folder.check_link(name)
    if not is_folder:
        return [TableFile(name, folder.path(name), folder_cells=folder_cells(name))]
    entries, files = visible_entries(folder, name), []
    if not entries:
        raise InputError(Problem(name, "is an empty folder", "Put the table's files in it."))
    for entry, is_subfolder in entries.items():
        if not (is_subfolder or is_table_file(entry)):
            folder.check_link(f"{name}/{entry}".removeprefix("/"))
            remedy = "Save it as .csv, .xlsx or .parquet, or move it out of the folder."
            raise InputError(Problem(f"{name}/{entry}", "is not a kind of file that tieout reads", remedy))
        files += _files_of(folder, f"{name}/{entry}".removeprefix("/"), is_subfolder)
    return files
