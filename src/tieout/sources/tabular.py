"""Sources whose files are tables. They are read in all the forms of our own, and their columns are mapped in SQL."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from tieout.reading.date_columns import with_iso_dates
from tieout.reading.headers import check_header
from tieout.reading.load import load_table
from tieout.reading.part import Reading, TableFile
from tieout.reading.table import InputTable
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout
from tieout.sources.overlap import store_each_row_once
from tieout.sources.source import Claim, Source

Convert = Callable[[Intake, Sequence[Layout]], None]
"""Hands over the rows of the layouts that are there. Each is in the engine under its `table`."""


class TabularSource(Source):
    def __init__(self, name: str, layouts: Sequence[Layout], convert: Convert) -> None:
        self._layouts, self._convert = {layout.title: layout for layout in layouts}, convert
        self.name, self.layouts = name, list(self._layouts)

    def claim(self, file: TableFile, intake: Intake) -> Claim | None:
        by_schema = {layout.schema: layout for layout in self._layouts.values()}
        header = intake.files.open_part(file, list(by_schema), intake.settings_of(file)).header
        if len(header.candidates) <= len(header.missing):
            return None
        lacks = tuple(column.name for column in header.missing)
        return Claim(file, by_schema[header.schema].title, len(header.candidates), lacks)

    def read(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        files = defaultdict(list)
        for claim in claims:
            files[claim.layout].append(claim.file)
        present = [layout for title, layout in self._layouts.items() if title in files]
        tables = {}
        for layout in present:
            if intake.keeps_cash:
                layout = replace(layout, columns=layout.columns + layout.columns_for_a_close, columns_for_a_close=())
            if len(present) == 1:
                layout = replace(layout, columns=layout.columns + layout.columns_when_alone)
            tables[layout] = _load(layout, files[layout.title], intake)
        if not intake.problems.count:
            for layout, table in tables.items():
                store_each_row_once(layout, table, intake)
        if not intake.problems.count:
            self._convert(intake, present)
        return [part.reading for table in tables.values() for part in table.parts]


def _load(layout: Layout, files: Sequence[TableFile], intake: Intake) -> InputTable:
    """All of a layout's files as one table, with its dates as ISO text."""
    settings = intake.settings_of(files[0])
    parts = intake.files.open_parts(files, [layout.schema], settings)
    for part in parts:
        check_header(part.reading.file, part.header, settings, needs_dates=True)
        part.reading.table = layout.title
        intake.warn(*part.warnings)
    table = InputTable(intake.engine, f"{layout.table}_typed", layout.schema, settings, parts, intake.problems)
    load_table(table, keeps_clock=True)
    dated = replace(table, name=layout.all_rows)
    intake.engine.create_view(dated.name, with_iso_dates(table))
    return dated
