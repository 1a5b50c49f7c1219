"""The invoices that a close with no postings was made from. It listed only the open ones, but it kept its exports."""

import re
from collections.abc import Iterator, Sequence

from tieout.closing.signatures.chain import SignedClose
from tieout.engines import Row
from tieout.engines.duck import Duck, open_duck
from tieout.model.relations import INVOICES
from tieout.settings import load_settings
from tieout.sources import downloads
from tieout.sources.archives import with_archives_opened
from tieout.sources.company import company_currency
from tieout.sources.intake import Intake
from tieout.sources.invoices.source import SOURCE
from tieout.sources.source import CERTAIN, Claim

_SHEET = re.compile(r"\[[^\[]*\]$")  # After the name of a workbook.
_COLUMNS = {name: INVOICES[name] for name in ("number", "issued", "total")}


def load_exported_invoices(closes: Sequence[SignedClose], engine: Duck) -> None:
    """Make `exported_invoices`, of each version of an invoice that one of these closes had as owed."""
    engine.load_rows("exported_invoices", _COLUMNS, {row for close in closes for row in _invoices_of(close)})


def _invoices_of(close: SignedClose) -> Iterator[Row]:
    layouts = {_SHEET.sub("", read.file): read.table for read in close.readings if read.table in SOURCE.layouts}
    settings, _ = load_settings(close.folder)
    kept = downloads.find_downloads(close.folder / downloads.FOLDER, settings.sources)
    for name, layout in layouts.items():
        # One at a time, since what was signed stands even if its exports would contradict each other today.
        with open_duck() as engine:
            intake = Intake(engine, kept.settings, company_currency(settings))
            files = [file for file in kept.files if name == file.name or name.startswith(f"{file.name}/")]
            exports = [file for file in with_archives_opened(files, intake) if file.name == name]
            SOURCE.extract([Claim(file, layout, CERTAIN) for file in exports], intake)
            intake.problems.raise_if_any()
            yield from engine.rows(f"select {', '.join(_COLUMNS)} from source_invoices where status = 'owed'")
