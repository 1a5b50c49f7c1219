"""Which sheet of a workbook is read. What a person cannot see in Excel is never chosen, or counted, with no word."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tieout.doubts import Doubt, doubt
from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, shown
from tieout.outputs.model import counted
from tieout.reading.headers import Header, best_header, fit, plain_name
from tieout.reading.local_parts import StreamedPart
from tieout.reading.part import Part, Reading, TableFile, read_head
from tieout.reading.schema import DOWNLOAD, Schema
from tieout.reading.workbook import Sheet, list_sheets
from tieout.settings import TableSettings, setting_advice

_LINES_NAMED = 5


def open_sheet(engine: Duck, file: TableFile, path: Path, schemas: Sequence[Schema], settings: TableSettings) -> Part:
    """The sheet that was chosen, or else the only visible one with the table's columns."""
    table, is_visible = schemas[0].name, list_sheets(path, file.name)
    foreign = tuple(map(plain_name, file.foreign_sheets))
    names = [name for name in is_visible if plain_name(name) not in foreign] or list(is_visible)

    def opened(name: str) -> _SheetPart:
        label = replace(file, sheet=name).label if file.sheet or len(names) > 1 else file.name
        return _SheetPart(engine, label, Sheet(path, label, name), schemas, settings)

    parts = {name: opened(name) for name in ([file.sheet] if file.sheet else filter(is_visible.get, names))}
    fitting = [name for name, part in parts.items() if _nearly_fits(part.header)]
    if len(fitting) > 1:
        found = f"sheets {' and '.join(map(shown, fitting))} could each be {table}"
        remedy = setting_advice(file.section(table), "sheet", fitting[0])
        if table == DOWNLOAD:  # Each sheet may be an account.
            found = f"sheets {' and '.join(map(shown, fitting))} each hold such a table"
            remedy = f"Save each as a file of its own, or name the only one that counts. {remedy}"
        raise InputError(Problem(file.name, found, remedy))
    hidden = [
        name for name in names if not (settings.sheet or is_visible[name] or plain_name(name).startswith(foreign))
    ]
    passed_over = [name for name in hidden if not parts or _looks_like(table, name, opened)]
    if not parts or (passed_over and not fitting):
        found = f"no visible sheet has the columns of {table}, and {shown((passed_over or names or [''])[0])} is hidden"
        raise InputError(Problem(file.name, found, "If that is the right sheet, unhide it."))
    name = max(parts, key=lambda name: fit(parts[name].header))
    part = parts[name]
    for other in passed_over:
        found = f"{file.name}: sheet {shown(name)} was read, and not the hidden sheet {shown(other)}."
        text = f"{found} If that is right, delete the hidden one."
        part.doubts.append(doubt("hidden_sheet", text, file=file.name, sheet=name, hidden=other))
    part.doubts += part.hidden_cells()
    return part


class _SheetPart(StreamedPart):
    def __init__(
        self, engine: Duck, label: str, sheet: Sheet, schemas: Sequence[Schema], settings: TableSettings
    ) -> None:
        head, _ = read_head(sheet.rows())
        header = best_header(head, schemas, settings)
        super().__init__(engine, Reading(label, "xlsx"), header, head, settings, sheet.rows)
        self._sheet = sheet

    def hidden_cells(self) -> Iterator[Doubt]:
        """Doubts about what is read though it cannot be seen."""
        file, header = self.reading.file, self.own_header
        if lines := [line for line in self._sheet.hidden_lines() if line > header.line]:
            named = ", ".join(map(str, lines[:_LINES_NAMED])) + (", ..." if len(lines) > _LINES_NAMED else "")
            found = f"{file} has {counted(len(lines), 'hidden or filtered row')} ({named}), read like any other."
            text = f"{found} Unhide those that belong, and delete the rest."
            yield doubt("hidden_rows", text, file=file, count=len(lines), lines=named)
        for column in header.schema.of_type("amount", "rate"):
            if column.name in header.positions and self._sheet.is_column_hidden(header.positions[column.name]):
                title = header.name_of(column.name)
                found = f"{file}: the hidden column {shown(title)} was read as {column.name}."
                text = f"{found} Unhide it, and check that it is the right one."
                yield doubt("hidden_column", text, file=file, title=title, column=column.name)


def _looks_like(table: str, sheet: str, opened: Callable[[str], Part]) -> bool:
    if table != DOWNLOAD and plain_name(sheet).startswith(plain_name(table)):
        return True
    with suppress(InputError):  # A hidden sheet that cannot be read stops nothing.
        return _nearly_fits(opened(sheet).header)
    return False


def _nearly_fits(header: Header) -> bool:
    return header.is_complete or (len(header.missing) == 1 and len(header.candidates) >= 3)
