"""The sources of downloaded files, and which of them reads each file."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from tieout.errors import InputError, Problem
from tieout.money import USD
from tieout.reading.part import Reading, TableFile
from tieout.sources import shopify, stripe
from tieout.sources.combine import combine
from tieout.sources.intake import Intake
from tieout.sources.source import Claim, Source

log = logging.getLogger(__name__)

SOURCES: list[Source] = [stripe.SOURCE, shopify.SOURCE]


def read_downloads(files: Sequence[TableFile], intake: Intake) -> list[Reading]:
    """Read all the files into the intake, or stop with their problems together."""
    claims: dict[Source, list[Claim]] = defaultdict(list)
    for file in files:
        with intake.problems.collecting():
            source, claim = _identify(file, intake)
            claims[source].append(claim)
    readings = []
    for source in SOURCES:
        if source in claims:
            intake.source = source.name
            with intake.problems.collecting():
                readings += source.read(claims[source], intake)
    intake.problems.raise_if_any()
    for reading in readings:
        log.info("%s: %s, %s rows", reading.file, reading.table, f"{reading.rows:,}")
    combine(intake, readings, USD)
    return readings


def _identify(file: TableFile, intake: Intake) -> tuple[Source, Claim]:
    claims, faults = [], []
    for source in SOURCES:
        try:
            if claim := source.claim(file, intake):
                claims.append((source, claim))
        except InputError as error:  # A file that is no table may still be another source's.
            faults.append(error)
    claims.sort(key=lambda found: (bool(found[1].lacks), -found[1].evidence))
    whole = [claim for _, claim in claims if not claim.lacks]
    if len(whole) > 1 and whole[0].evidence == whole[1].evidence:
        found = f"could be {whole[0].layout} or {whole[1].layout}"
        raise InputError(Problem(file.name, found, "Use the export as it was downloaded."))
    if whole:
        return claims[0]
    if faults:
        raise faults[0]
    found = "is not an export that tieout knows"
    for _, nearest in claims[:1]:
        found += f" (as {nearest.layout} it lacks {', '.join(nearest.lacks)})"
    known = ", ".join(layout for source in SOURCES for layout in source.layouts)
    remedy = f"The known layouts are {known}. For other tables, `tieout init` writes settings that map them."
    raise InputError(Problem(file.name, found, remedy))
