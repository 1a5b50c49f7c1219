"""Stripe's exports of payouts, joined to the rows of its balance. A payout that several exports hold counts once."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.engines.sql import literal, literals, sql_file
from tieout.errors import shown
from tieout.model.cash_kinds import FAILED_PAYOUT, PAYOUT
from tieout.money import amount_in
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import Layout
from tieout.sources.exports.row_types import refuse_unknown_payout_statuses
from tieout.sources.intake import Intake
from tieout.sources.stripe.payout_layouts import ITEMIZED_PAYOUTS, LISTED_PAYOUTS
from tieout.sources.stripe.report_days import report_time_of

_STATUSES = ("pending", "in_transit", "paid", "failed", "cancelled")
_KIND = f"if(category = 'payout', {literal(PAYOUT.name)}, {literal(FAILED_PAYOUT.name)})"
_IS_PAYOUT = f"kind in {literals([PAYOUT.name, FAILED_PAYOUT.name])}"
_NEVER_SENT = "nth = 1 and is_cancelled and not has_failure_row"


def join_to_the_balance(intake: Intake, layouts: Sequence[Layout]) -> None:
    """Put each payout in `stripe_balance` once, from the export that says most about it."""
    engine = intake.engine
    exports = []
    if LISTED_PAYOUTS in layouts:
        refuse_unknown_payout_statuses(LISTED_PAYOUTS.table, _STATUSES, intake)
        exports.append(sql_file(__package__, "listed_payouts"))
    if ITEMIZED_PAYOUTS in layouts:
        report_time = report_time_of(ITEMIZED_PAYOUTS, "effective_at_utc", intake)
        doubt_rows_that_a_later_export_lacks(intake, listed_rows(ITEMIZED_PAYOUTS, "effective_at_utc"))
        exports.append(sql_file(__package__, "itemized_payouts", report_time=report_time))
    stated = " union all by name ".join(exports)
    engine.create_table(
        "stripe_payouts", sql_file(__package__, "payouts", stated=f"(select *, {_KIND} as kind from ({stated}))")
    )
    _refuse_contradictions(intake)
    intake.leave_repeats("stripe_payouts where nth > 1", "gross")
    cancelled = f"stripe_payouts where {_NEVER_SENT}"
    intake.leave(cancelled, reason="'payouts that were cancelled'", amount="gross", currency="currency")
    columns = (
        "key, file, line, row_order, created_utc, report_time, available_on, currency, description, gross, fee, net"
    )
    columns += f", paid_in, source_id, category, {_KIND} as kind, key as charge, true as states_fee"
    failures = sql_file(__package__, "payout_failures")
    rows = f"from stripe_payouts where nth = 1 and not ({_NEVER_SENT}) union all by name {failures}"
    engine.execute(f"delete from stripe_balance where {_IS_PAYOUT}")
    engine.execute(f"insert into stripe_balance by name select {columns} from ({rows})")
    if any(engine.count_rows(f"({failures})", ["preference = 3"])):
        intake.cash_caveats.append(
            "Stripe's list of payouts does not say when a payout failed, so it is taken back on its arrival day. The "
            "Balance report's itemized payouts give the day."
        )


def _refuse_contradictions(intake: Intake) -> None:
    first = "select source_id, kind, gross as its_gross, currency as its_currency, file || ':' || line as its_place"
    pairs = f"stripe_payouts inner join ({first} from stripe_payouts where nth = 1) using (source_id, kind)"
    intake.refuse(
        f"{pairs} where (gross, currency) <> (its_gross, its_currency)",
        "source_id, -gross, currency, -its_gross, its_currency, its_place",
        _other_amount,
    )
    unnamed = "select gross, currency, file as other from stripe_payouts where source_id is null"
    intake.refuse(
        f"stripe_payouts inner join ({unnamed}) using (gross, currency) where lacks_transaction_id",
        "other",
        lambda other: (
            f"this payout may be one that {other} has too, and no id shows whether it is",
            "Export it with the column of its balance transaction.",
        ),
    )


def _other_amount(
    payout: str, here: Decimal, currency: str, there: Decimal, its_currency: str, place: str
) -> tuple[str, str]:
    found = f"{shown(payout)} is {amount_in(here, currency)} here but {amount_in(there, its_currency)} at {place}"
    return found, "Use the exports unedited."
