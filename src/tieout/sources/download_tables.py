"""A download that is a table: opened under its layout, and loaded."""

from collections.abc import Hashable, Iterable, Sequence

from tieout.reading.date_columns import with_iso_dates
from tieout.reading.header_checks import check_header
from tieout.reading.load import load_table
from tieout.reading.part import Part, TableFile
from tieout.reading.schema import Schema
from tieout.reading.table import InputTable
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake


def open_download(
    file: TableFile, layout: str, schemas: Sequence[Schema], settings: SourceSettings, intake: Intake
) -> Part:
    """Open a file as the layout of that title, which has these schemas. A header that does not fit is refused."""
    part = intake.files.open_part(file, schemas, settings)
    check_header(part, settings, needs_dates=True)
    part.reading.table = layout
    intake.warn(*part.doubts)
    return part


def load_downloads(name: str, parts: list[Part], settings: SourceSettings, intake: Intake) -> None:
    """Make the view `name` of the rows of files that share a schema and their settings. Dates are ISO text."""
    table = InputTable(intake.engine, f"{name}_typed", parts[0].header.schema, settings, parts, intake.problems)
    load_table(table, keeps_clock=True)
    intake.engine.create_view(name, with_iso_dates(table))


def grouped_alike(opened: Iterable[tuple[Part, SourceSettings]]) -> list[tuple[list[Part], SourceSettings]]:
    """Files with one layout, header and settings, which load together for little more than one of them costs."""
    groups: dict[Hashable, tuple[list[Part], SourceSettings]] = {}
    for part, settings in opened:
        likeness = part.reading.table, tuple(part.header.names), repr(settings)
        groups.setdefault(likeness, ([], settings))[0].append(part)
    return list(groups.values())
