"""The sources of downloaded files, and which of them reads each file."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count

from tieout import progress
from tieout.errors import InputError, Problem, shown
from tieout.model.period import Span
from tieout.reading.headers import plain_name
from tieout.reading.part import Reading, TableFile
from tieout.settings import setting_advice, source_section
from tieout.sources import book, stated_balances
from tieout.sources.archives import with_archives_opened
from tieout.sources.bank import source as bank
from tieout.sources.bank.tables import TITLE as BANK_TABLE
from tieout.sources.combine import combine
from tieout.sources.intake import Intake
from tieout.sources.invoices import source as invoices
from tieout.sources.neighbours import refuse_a_neighbour
from tieout.sources.paypal import source as paypal
from tieout.sources.rates import source as rates
from tieout.sources.shopify import payments as shopify_payments
from tieout.sources.shopify import shop as shopify
from tieout.sources.source import CERTAIN, Claim, Source
from tieout.sources.stripe import invoices as stripe_invoices
from tieout.sources.stripe import source as stripe
from tieout.sources.trial_balances import source as trial_balances

log = logging.getLogger(__name__)

SALES_SOURCES: list[Source] = [
    stripe.SOURCE,
    shopify.SOURCE,
    shopify_payments.SOURCE,  # After the shop, whose orders it pays.
    paypal.SOURCE,
]
"""The shops and the processors. A new one is added here."""

OTHER_SOURCES: list[Source] = [
    trial_balances.SOURCE,  # Before the bank, whose tables have debits and credits too.
    bank.SOURCE,
    invoices.SOURCE,
    stripe_invoices.SOURCE,
    rates.SOURCE,
    book.SOURCE,
    stated_balances.SOURCE,  # Last, as it names the accounts of the others.
]


def names_at_the_bank() -> dict[str, str]:
    """For each processor, a pattern for what a bank calls it."""
    return {source.name: source.name_at_the_bank for source in SALES_SOURCES if source.name_at_the_bank}


def download_with_balances(account: str, intake: Intake) -> str | None:
    return next(
        (
            source.download_with_balances
            for source in SALES_SOURCES
            if account in intake.accounts.get(source.name, [source.name])
        ),
        None,
    )


def download_with_payouts(processor: str) -> str | None:
    return next((source.download_with_payouts for source in SALES_SOURCES if source.name == processor), None)


def days_of_sales_exports(intake: Intake) -> dict[str, Span]:
    """For each file of a shop or a processor that has dates."""
    return {file: days for source in SALES_SOURCES for file, days in intake.days_of_exports[source.name].items()}


def read_downloads(
    files: Sequence[TableFile],
    intake: Intake,
    sources: Sequence[Source],
    after_sales: Callable[[Intake], None] | None = None,
) -> list[Reading]:
    """Read all the files into the intake, or stop with their problems together."""
    claims: dict[Source, list[Claim]] = defaultdict(list)
    progress.report("Looking at the files", 0, len(files))
    for file in with_archives_opened(files, intake):
        with intake.problems.collecting():
            source, claim = _identify(file, intake, sources)
            claims[source].append(claim)
    readings, done = [], count()
    for source in sources:
        if source in claims:
            progress.report(f"Reading the files of {source.name}", next(done), len(claims))
            intake.source = intake.account = source.name
            with intake.problems.collecting():
                readings += source.extract(claims[source], intake)
        if after_sales and source is SALES_SOURCES[-1]:
            after_sales(intake)
    intake.problems.raise_if_any()
    for reading in readings:
        log.info("%s: %s, %s rows", reading.file, reading.table, f"{reading.rows:,}")
    progress.report("Putting the files together", len(claims), len(claims) + 1)
    combine(intake, readings)
    return readings


def _identify(file: TableFile, intake: Intake, sources: Sequence[Source]) -> tuple[Source, Claim]:
    known = [layout for source in sources for layout in source.layouts]
    wanted = intake.settings_of(file).layout
    if wanted:
        sources = [source for source in sources if plain_name(wanted) in map(plain_name, source.layouts)]
        if not sources:
            raise InputError(
                Problem(file.name, f"its layout {shown(wanted)} is unknown", f"Known: {', '.join(known)}.")
            )
    elif signed := _identified_as_signed(file, intake, sources):
        return signed
    claims, faults = [], []
    for source in sorted(sources, key=lambda source: not source.may_be_certain):
        try:
            if claim := source.identify(file, intake):
                if claim.evidence == CERTAIN:
                    return source, claim
                claims.append((source, claim))
        except InputError as error:  # A file that is no table may still be another source's.
            faults.append(error)
    claims.sort(key=lambda found: _weakness(found[1]))
    whole = [claim for _, claim in claims if not claim.lacks]
    if not wanted and all(claim.is_general for claim in whole):
        refuse_a_neighbour(file, intake)
    if len(whole) > 1 and _weakness(whole[0]) == _weakness(whole[1]):
        found = f"could be {whole[0].layout} or {whole[1].layout}"
        advice = setting_advice(source_section(file.name), "layout", whole[0].layout, ("layout", whole[1].layout))
        raise InputError(Problem(file.name, found, f"Say which it is. {advice}"))
    if whole:
        return claims[0]
    if faults:
        raise faults[0]
    if claims and claims[0][1].is_last_resort:
        return claims[0]
    found = "is not an export that tieout knows"
    for _, nearest in claims[:1]:
        found += f" (as {nearest.layout} it lacks {', '.join(nearest.lacks)})"
    remedy = "The manual's page Sources lists those. "
    remedy += "Your own tables go in the folder in/, where `tieout init` maps them. "
    section = source_section(file.name)
    if bank.SOURCE in sources and bank.could_be_read_as_a_table(file, intake):
        remedy += "Pass this file over, or say that it is a bank's statement. "
        remedy += setting_advice(section, "ignore", True, ("layout", BANK_TABLE))
    else:
        remedy += f"Or pass this file over. {setting_advice(section, 'ignore', True)}"
    raise InputError(Problem(file.name, found, remedy))


def _identified_as_signed(file: TableFile, intake: Intake, sources: Sequence[Source]) -> tuple[Source, Claim] | None:
    """Every source would answer as it did for the signed close."""
    layout = intake.signed_layouts.get(file.path) if file.path else None
    source = next((source for source in sources if layout in source.layouts), None)
    return (source, Claim(file, layout, CERTAIN)) if source and layout else None


def _weakness(claim: Claim) -> tuple[bool, bool, int]:
    return bool(claim.lacks), claim.is_general and not claim.lacks, -claim.evidence
