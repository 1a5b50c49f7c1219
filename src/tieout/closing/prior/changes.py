"""What today's files say of the signed periods, against what was signed. The difference is reported once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from tieout.books.build import Books, Entries
from tieout.books.checks import tie_out
from tieout.books.runner import Runner, steps_in
from tieout.books.steps import TABLES_PREFIX
from tieout.closing.files import RESTATED
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.proving_again import prove_again
from tieout.closing.prior.resting import Resting
from tieout.closing.prior.signed_books import bring_forward
from tieout.closing.prior.signed_rows import describe_signed_files
from tieout.closing.prior.signed_splits import open_signed_splits
from tieout.closing.prior.vanished import notes_on_what_is_put_away, vanished_key, vanished_rows
from tieout.closing.signatures.chain import SignedClose
from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem
from tieout.model.exceptions import ExceptionRecord
from tieout.money import ZERO


@dataclass(frozen=True)
class PriorPeriods:
    """With a `previous` close, the changes are in the relation `prior_rows`."""

    closes: Sequence[SignedClose] = ()
    net_revenue: Decimal = ZERO
    exceptions: Sequence[ExceptionRecord] = ()
    notes: Sequence[str] = ()
    resting: Resting = field(default_factory=Resting)

    @property
    def previous(self) -> SignedClose | None:
        return self.closes[-1] if self.closes else None


def compare_with_signed(entries: Entries, before: Predecessors) -> Runner:
    """Give the books what they bring forward and catch up with. The runner has the steps of the comparison."""
    sources, engine = entries.sources, entries.sources.intake.engine
    bring_forward(before.last, entries)
    describe_signed_files(engine, before, set(filter(None, sources.space.inputs.digests().values())))
    today = {reading.file: reading.table for reading in sources.download_readings}
    today |= {TABLES_PREFIX + reading.file: "" for reading in sources.table_readings}
    engine.load_rows("files_today", {"file": "varchar", "layout": "varchar"}, today.items())
    alone = [row.identity for row in sources.pairing.signed_alone]
    engine.load_rows("signed_alone", {"account": "varchar", "id": "varchar"}, alone)
    values = {
        "first_signed_day": literal(before.days.first),
        "last_signed_day": literal(before.days.last),
        "horizon": literal(before.resting.horizon),
        "signed_net": literal(before.last.signature.net_so_far),
        "vanished_key": vanished_key("account", "row_id", "row_amount"),
    }
    runner = Runner(
        engine, sources.intake.currency, values, steps=steps_in("tieout.closing.prior", ("changes", "checks"))
    )
    runner.build("rows_today")
    _refuse_rows_without_rate(engine, sources.rates.how_to_add_a_rate)
    runner.build("prior_entries")
    open_signed_splits(runner, before)
    tie_out(runner)
    return runner


def catch_up(comparison: Runner, books: Books, before: Predecessors, folder: Path) -> PriorPeriods:
    """Report the changes, once they are posted. The rows that they restate are written to `folder`."""
    engine = books.sources.intake.engine
    comparison.build("prior_rows")
    engine.write_parquet("restated_file", comparison.query("restated"), folder / RESTATED)
    (net_revenue,) = engine.one_row("select coalesce(sum(value), 0) from prior_rows where is_revenue")
    exceptions = [*vanished_rows(comparison, books), *prove_again(comparison, books, before)]
    notes = [*before.notes, *notes_on_what_is_put_away(engine)]
    return PriorPeriods(before.closes, net_revenue, exceptions, notes, before.resting)


def _refuse_rows_without_rate(engine: Duck, remedy: str) -> None:
    """Revenue or a fee that has lost its rate would otherwise be taken back."""
    lacking = "rows_today where value is null and (disposition = 'counted' or kind = 'fees')"
    query = (
        f"select currency, min(day), arg_min(file || ':' || line, (day, file, line)) from {lacking} group by currency"
    )
    problems = [
        Problem(at, f"no rate for {currency} on {day}, which is needed to compare it with the signed closes", remedy)
        for currency, day, at in sorted(engine.rows(query))
    ]
    if problems:
        raise InputError(*problems)
