"""The ledger's revenue and the accounts' other cash become one file of movements, in the company's currency."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from tieout.books.likely_words import words_of_movements
from tieout.books.revenue.build import Ledger
from tieout.books.runner import Runner
from tieout.engines.sql import literal
from tieout.errors import shown
from tieout.model.cash_kinds import FEE
from tieout.model.links import Rule
from tieout.model.relations import AMOUNT

_NO_DIFFERENCES = {"file": "varchar", "line": "bigint", "value": AMOUNT}


def write_movements(runner: Runner, ledger: Ledger, path: Path, how_to_add_a_rate: str) -> None:
    """Makes `saved_movements`, which is the file read back, and `movement_totals`. The cash must have been paired."""
    engine = runner.engine
    _refuse_undated(runner)
    runner.build("cash_amounts", "cash_days")
    engine.create_view("converted_cash", converted(ledger, "cash_amounts", "cash_days"))
    if not any(engine.count_rows("links", [f"rule = {literal(Rule.DECISION)}"])):
        runner.provide_nothing(pair_differences=_NO_DIFFERENCES)
    words = words_of_movements(runner, ledger.runner.likely_words)
    engine.write_parquet("saved_movements", runner.query("movements_file"), path, likely_words=words)
    runner.build("movement_totals")
    _refuse_fees_without_rate(runner, how_to_add_a_rate)
    _refuse_pairs_without_rate(runner, how_to_add_a_rate)


def converted(ledger: Ledger, amounts: str, currency_days: str) -> str:
    """A query for the relation `amounts` with its `value`, by the ledger's own rule. The other has all its days."""
    relations = {"amounts": amounts, "currency_days": currency_days}
    return ledger.runner.steps["conversion"].query(ledger.runner.values | relations)


def rates_on(ledger: Ledger, codes: Iterable[str], day: date | None) -> dict[str, Decimal | None]:
    """What one unit of each currency is worth on that day, or with no day at the latest rate."""
    units = ", ".join(f"({literal(code)})" for code in sorted(set(codes)))
    if not units:
        return {}
    columns = f"currency, cast({literal(day)} as date) as day, cast(1 as decimal(18, 4)) as amount"
    rows = f"(select {columns} from (values {units}) as units (currency))"
    return dict(ledger.engine.rows(f"select currency, rate from ({converted(ledger, rows, rows)})"))


def _refuse_undated(runner: Runner) -> None:
    runner.refuse(
        "select file, line from cash where date is null order by file, line",
        lambda: "its refund or dispute has no date, which the books need",
        "Export it again with all of its date columns, such as Refunded date (UTC).",
    )


def _refuse_fees_without_rate(runner: Runner, remedy: str) -> None:
    """Only revenue and fees must have one. The ledger has seen to revenue."""
    is_needed = f"kind = '{FEE.name}' and is_in_period"
    if any(runner.engine.count_rows("movement_totals", [f"{is_needed} and lacks_rate"])):
        fees = f"saved_movements where {is_needed} and value is null order by file, line"
        runner.refuse(
            f"select file, line, currency, day from {fees}",
            lambda currency, day: f"no rate for a fee in {shown(currency)} on {day}",
            remedy,
        )


def _refuse_pairs_without_rate(runner: Runner, remedy: str) -> None:
    runner.refuse(
        "select file, line from pair_differences where value is null order by file, line",
        lambda: "a decision pairs this line with a payout, and their difference needs a rate for both currencies",
        remedy,
    )
