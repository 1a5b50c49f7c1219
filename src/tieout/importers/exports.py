"""Exports read by the same rules as our own tables, with each row once however the files overlap."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal

from tieout.engines.duck import Duck
from tieout.errors import InputError, Problem, Problems, shown
from tieout.importers.books import Books, Layout, Record
from tieout.reading.date_columns import with_iso_dates
from tieout.reading.headers import check_header
from tieout.reading.load import load_table
from tieout.reading.local import LocalFiles
from tieout.reading.part import Reading, TableFile
from tieout.reading.table import InputTable
from tieout.settings import TableSettings


def read_export(
    engine: Duck, file: TableFile, table: str, layouts: Sequence[Layout], settings: TableSettings, problems: Problems
) -> tuple[Layout, list[Record], Reading]:
    """A file's layout and rows, loaded as `table`. Dates come as ISO text, and those in UTC end in Z."""
    part = LocalFiles(engine).open_part(file, [layout.schema for layout in layouts], settings)
    header = part.header
    layout = next(each for each in layouts if each.schema == header.schema)
    if header.missing:
        known = ", ".join(each.title for each in layouts)
        lacks = f" (as {layout.title} it lacks {', '.join(each.name for each in header.missing)})"
        remedy = f"The known layouts are {known}. For other tables, `tieout init` writes settings that map them."
        is_close = len(header.candidates) > len(header.missing)
        raise InputError(Problem(file.name, f"is not an export that tieout knows{lacks if is_close else ''}", remedy))
    check_header(file.name, header, settings, needs_dates=True)
    loaded = InputTable(engine, table, header.schema, settings, [part], problems)
    load_table(loaded, keeps_clock=True)
    part.reading.table = layout.title
    names = ["file", "line", *(column.name for column in layout.columns)]
    rows = engine.rows(f"select {', '.join(names)} from ({with_iso_dates(loaded)}) order by row_order")
    records = [Record(**dict(zip(names, row, strict=True)), given=set(header.positions)) for row in rows]
    return layout, records, part.reading


def once_each(layout: Layout, files: list[list[Record]], books: Books) -> list[Record]:
    """Rows by their id, or by their content where they have none: equal rows inside one file then all stay."""
    kept: dict[str, Record] = {}
    if len(files) > 1 and len({not vars(row).get(layout.id or "") for rows in files for row in rows}) > 1:
        found = f"some {layout.title} rows have ids and some have not, so overlaps cannot be found"
        raise InputError(Problem("import", found, f"Export all with the column {layout.id}."))
    for rows in files:
        seen: Counter[str] = Counter()
        for row in rows:
            if layout.is_detail(row):
                books.leave("further line items", None, None)
                continue
            row.key = vars(row).get(layout.id or "") or _content_key(layout, row, seen)
            if (first := kept.setdefault(row.key, row)) is row:
                continue
            books.leave("rows given twice", getattr(row, layout.amount), row.currency)
            if differs := sorted(name for name in first.given & row.given if vars(first)[name] != vars(row)[name]):
                here, there = (shown(vars(each)[differs[0]]) for each in (row, first))
                found = f"{shown(row.key)} has {differs[0]} {here} here but {there} at {first.file}:{first.line}"
                books.refuse(row, found, "Keep only the later export of those days.")
            vars(first).update(
                {name: vars(row)[name] for name in row.given - first.given}, given=first.given | row.given
            )
    return list(kept.values())


def _content_key(layout: Layout, row: Record, seen: Counter[str]) -> str:
    """An id that the row gets again in any later export, so that two imports can be compared."""
    dates = {column.name for column in layout.schema.of_type("date")}
    values = [_minute(vars(row)[name]) if name in dates else vars(row)[name] for name in layout.content]
    text = "\n".join(f"{value:.4f}" if isinstance(value, Decimal) else str(value) for value in values)
    key = f"row_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    seen[key] += 1
    return key if seen[key] == 1 else f"{key}_{seen[key]}"


def _minute(text: str | None) -> str:
    """A time as it survives a change of zone, and Excel, which drops seconds."""
    moment = datetime.fromisoformat(text or "1900-01-01")
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%d %H:%M}"
