"""Import processors' exports into a folder of our tables, with a record beside them."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict

from tieout.engines.duck import open_duck
from tieout.errors import InputError, Problem, disk_errors
from tieout.importers import shopify, stripe_balance, stripe_payments
from tieout.importers.books import HEADERS, Books, Tally, tallies
from tieout.importers.exports import once_each, read_export
from tieout.manifest import sha256
from tieout.publish import publishing
from tieout.reading.cells import declare_words
from tieout.reading.part import TableFile
from tieout.reports.csv import write_rows
from tieout.revenue.files import IMPORT_JOB
from tieout.settings import OptionalPath, TableSettings, load_settings

log = logging.getLogger(__name__)

PROCESSORS = (stripe_payments, stripe_balance, shopify)


@dataclass(frozen=True)
class ImportResult:
    took: list[Tally]
    left: list[Tally]
    caveats: list[str]
    warnings: list[str]
    output_dir: Path


def import_exports(
    files: Iterable[str | Path], to: str | Path, *, force: bool = False, config: OptionalPath = None
) -> ImportResult:
    """Write our five tables into the folder `to` from Stripe or Shopify exports. Only `force` replaces any."""
    paths, folder = [Path(files)] if isinstance(files, str | Path) else list(map(Path, files)), Path(to)
    settings = load_settings(Path(), config)[0].imports
    targets = [folder / f"{table}.csv" for table in HEADERS]
    if not paths:
        raise InputError(Problem("import", "no file is given", "Name at least one export."))
    for target in filter(Path.exists, targets):
        if any(path.exists() and path.samefile(target) for path in paths):
            raise InputError(Problem(str(target), "is an export, and would be replaced", "Import to another folder."))
        if not force:
            raise InputError(Problem(str(target), "exists already", "Add --force to replace the tables."))
    books, readings, found = Books(), [], defaultdict(list)
    layouts = [layout for processor in PROCESSORS for layout in processor.LAYOUTS]
    with disk_errors(), open_duck() as engine:
        declare_words(engine, ["paid"])
        forms = TableSettings(**asdict(settings))
        for number, path in enumerate(paths):
            label = path.name if [each.name for each in paths].count(path.name) == 1 else path.as_posix()
            with books.problems.collecting():
                layout, records, reading = read_export(
                    engine, TableFile(label, path), f"export_{number}", layouts, forms, books.problems
                )
                log.info("%s: %s, %s rows", label, layout.title, f"{reading.rows:,}")
                found[layout].append(records)
                readings.append(reading)
        books.problems.raise_if_any()
        if stripe_payments.PAYMENTS in found and stripe_balance.BALANCE in found:
            raise InputError(Problem("import", "Stripe's two layouts hold the same money", "Import one or the other."))
        exports = {layout: once_each(layout, each, books) for layout, each in found.items()}
        for processor in PROCESSORS:
            if exports.keys() & processor.LAYOUTS:
                processor.convert(exports, books)
        books.problems.raise_if_any()
        result = ImportResult(tallies(books.took), tallies(books.left), books.caveats, books.warnings, folder)
        with publishing(folder, IMPORT_JOB) as run:
            for table, header in HEADERS.items():
                write_rows(run.stage / f"{table}.csv", [*header, "source_file", "source_line"], books.rows[table])
            details = {"took": result.took, "left": result.left, "caveats": result.caveats, "files": readings}
            details["warnings"] = result.warnings
            run.commit(settings=settings, details=details, inputs={path: sha256(path) for path in paths})
    for warning in result.warnings:
        log.warning("%s", warning)
    return result
