"""What a signed close keeps: the downloads that are new to it, its own rows, and what it carries forward."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tieout.books.build import MOVEMENTS
from tieout.books.invoicing import SIGNED_EARLIER_MONEY, SIGNED_STRIPE_INVOICES, has_invoicing
from tieout.books.runner import SAVED_FILES
from tieout.closing.build import Close
from tieout.closing.files import (
    ADVANCES,
    CARRIED_ENTRIES,
    CASH_BY_DAY,
    CUSTOMERS,
    EARLIER_MONEY,
    INVOICES,
    SALE_TERMS,
    SIGHTINGS,
    SIGNATURE,
    SPLIT_CHANGES,
    STRIPE_INVOICES,
)
from tieout.closing.prior.resting import exports_record
from tieout.closing.prior.unchanged import downloads_as_signed
from tieout.closing.signatures.chain import KeptFile, SignedClose
from tieout.engines.sql import literal, literals, sql_file
from tieout.json_writer import write_json
from tieout.model import relations
from tieout.model.cash_kinds import PAYOUT
from tieout.reconciliation.outputs.contract import write_metrics
from tieout.sources.downloads import download_of
from tieout.workspace import Workspace

_OWN_ROWS = {
    MOVEMENTS: "movements",
    SAVED_FILES["ledger_file"]: "ledger",
    SAVED_FILES["orders_file"]: "orders",
    SAVED_FILES["customers_file"]: "customers",
}
_CARRIED = {INVOICES: "invoices", ADVANCES: "advances", CARRIED_ENTRIES: "carried_entries"}
_OF_INVOICING = {STRIPE_INVOICES: "stripe_invoices", EARLIER_MONEY: "earlier_money"}
_OF_THE_BOOKS = {SALE_TERMS: "new_terms", SPLIT_CHANGES: "split_changes"}
_KEPT_CUSTOMERS = "customer_totals semi join kept_customers using (canonical_customer_id)"


def downloads_kept_earlier(space: Workspace, closes: Sequence[SignedClose]) -> dict[Path, KeptFile]:
    """Those that a signed close has already, byte for byte, under any name."""
    kept = {file.sha256: file for close in closes for file in close.files_read.values()}
    digests = space.inputs.digests().items()
    return {path: kept[digest] for path, digest in digests if digest in kept and path.is_relative_to(space.sources_dir)}


def write_signed_files(close: Close, folder: Path) -> None:
    """`folder` has a copy of the run's outputs, whose rows of all dates are cut down to this period's."""
    engine, follows = close.sources.intake.engine, close.prior.previous
    write_json(folder / SIGNATURE, close.signature)
    engine.load_rows("open_entries", {"account": "varchar", "id": "varchar"}, set(_open_entries(close)))
    listed = [(payout.sent.account, payout.sent.payout_id) for payout in close.payouts]
    engine.load_rows("listed_payouts", {"account": "varchar", "payout_id": "varchar"}, listed)
    invoice = ", ".join(f"{{0}}.{column}" for column in relations.INVOICES)
    is_signed = f"({invoice.format('signed_invoices')}) is not distinct from ({invoice.format('source_invoices')})"
    is_signed += " and signed_invoices.services is not distinct from services.services"
    values = {
        "last_day": literal(close.period.last),
        "is_new": f"not exists (from signed_invoices where {is_signed})" if follows and follows.has_books else "true",
        "changed_ids": "(select id from prior_rows)" if follows else "(null)",
    }

    def keep(name: str, step: str, query: str) -> None:
        (folder / name).unlink(missing_ok=True)
        engine.write_parquet(f"kept_{step}", query, folder / name, is_kept=True)

    for name, step in _OF_THE_BOOKS.items():
        close.sources.runner.build(step)
        keep(name, step, f"from {step}")
    keep(CASH_BY_DAY, "cash_by_day", f"from {close.sources.runner.values['days_of_accounts']} where not is_bank")
    keep(SIGHTINGS, "sightings", f"from sightings where file in {literals(_new_files(close))}")
    kept = _OWN_ROWS | _CARRIED
    if has_invoicing(close.sources.runner):
        kept |= _OF_INVOICING
        values = close.sources.runner.values | values | _values_of_invoicing()
    for name, step in kept.items():
        keep(name, step, sql_file(__package__, f"sql/kept/{step}", **values))
    (folder / CUSTOMERS).unlink()
    write_metrics(close.ledger, folder, CUSTOMERS, _KEPT_CUSTOMERS)


def _new_files(close: Close) -> list[str]:
    """Those whose sightings of customers no close has kept, as they are read today."""
    previous, sources, known = close.prior.previous, close.sources, set[str]()
    if previous and exports_record(previous):
        known = downloads_as_signed(previous, sources.space, (file.name for file in sources.downloads.files))
    return [reading.file for reading in sources.download_readings if not download_of(reading.file, known)]


def _values_of_invoicing() -> dict[str, str]:
    facts = [column for column in SIGNED_STRIPE_INVOICES if column not in relations.PLACE]
    return {
        "kept_columns": ", ".join(SIGNED_STRIPE_INVOICES),
        "earlier_columns": ", ".join(SIGNED_EARLIER_MONEY),
        "is_as_signed": " and ".join(f"known.{fact} is not distinct from signed.{fact}" for fact in facts),
    }


def _open_entries(close: Close) -> Iterator[tuple[str, str]]:
    """Unapplied cash, and the moves between the firm's accounts that are on their way. payouts.csv has the payouts."""
    yield from (cash.receipt.identity for cash in (close.debtors.unallocated if close.debtors else ()))
    pairing, last = close.sources.pairing, close.days.last
    ends = [row for pair in pairing.pairs.items() if max(row.day for row in pair) > last for row in pair]
    ends += [row for row in pairing.waiting if row not in close.loose_ends.opening]
    yield from (row.identity for row in ends if row.day <= last and row.kind != PAYOUT.name)
