"""PayPal's activity download: a row for each movement of its balance, with the balance after it."""

from collections.abc import Sequence
from itertools import groupby

from tieout.doubts import doubt
from tieout.engines.sql import literal, literals, sql_file
from tieout.model.cash_kinds import FAILED_PAYOUT, PAYOUT, PURCHASE, UNKNOWN
from tieout.model.kinds import CHARGEBACK, IS_REVENUE, PAYMENT, REFUND
from tieout.model.statements import StatementLine, with_running_balance
from tieout.settings import setting_advice, source_section
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import Layout
from tieout.sources.exports.tabular import TabularSource
from tieout.sources.exports.two_accounts import doubt_files_with_no_row_in_common
from tieout.sources.intake import Intake
from tieout.sources.paypal.layout import ACTIVITY
from tieout.sources.paypal.types import NOTICE, REVERSAL

_MEANINGS = {
    "payment": PAYMENT.name, "refund": REFUND.name, "chargeback": CHARGEBACK.name, "reversal": REVERSAL,
    "purchase": PURCHASE.name, "payout": PAYOUT.name, "failed_payout": FAILED_PAYOUT.name, "notice": NOTICE,
    "unknown": UNKNOWN.name,
}  # fmt: skip

_NOT_COMPLETED = (
    "pending", "denied", "cancelled", "canceled", "failed", "en attente", "refusé", "annulé", "ausstehend",
    "abgelehnt", "storniert", "in sospeso", "rifiutata", "annullata", "in behandeling", "geweigerd", "geannuleerd",
    "pendiente", "denegado", "cancelado",
)  # fmt: skip


def _convert(intake: Intake, _: Sequence[Layout]) -> None:
    meanings = {name: literal(meaning) for name, meaning in _MEANINGS.items()}
    intake.engine.create_table("paypal_rows", sql_file(__package__, "entries", **meanings))
    doubt_files_with_no_row_in_common(ACTIVITY, "date", intake, is_whole="balance is not null")
    doubt_rows_that_a_later_export_lacks(intake, listed_rows(ACTIVITY, "date"))
    intake.cover_days(ACTIVITY.all_rows, "date")
    intake.add_entries(
        "paypal_rows",
        *("kind", "id", "date", "amount", "currency", "fee", "stated_net", "tax", "sale_id", "payout_id"),
        type=f"if(kind = {literal(UNKNOWN.name)}, type, null)",
        party_email="email",
        party_name="name",
        party_country="country_code",
        text="type",
        reference="invoice_number",
    )
    _state_balances(intake)
    _say_what_columns_lack(intake)
    _say_what_is_unknown(intake)


def _state_balances(intake: Intake) -> None:
    all_rows = intake.engine.rows(sql_file(__package__, "statement_lines"))
    for (file, currency), rows in groupby(all_rows, key=lambda row: row[:2]):
        lines = [StatementLine(*row[2:]) for row in rows]
        if any(line.balance is not None for line in lines):
            intake.statements.append(with_running_balance(intake.account, currency, file, lines))


def _say_what_columns_lack(intake: Intake) -> None:
    assumed = f"{ACTIVITY.all_rows} where not has_currency and currency = {literal(intake.currency.code)}"
    for (file,) in intake.distinct("file", assumed):
        advice = setting_advice(source_section(file), "defaults", {"currency": "its code"})
        intake.caveat(f"{file} names no currency, so it is taken to be in {intake.currency.code}. Is it not? {advice}")
    sales = f"{ACTIVITY.table} where meaning = {literal(PAYMENT.name)} and gross > 0 and not (has_fee or has_net)"
    for (file,) in intake.distinct("file", sales):
        text = f"{file} states no fees, so its sales may be net of them. Download the activity, with Gross and Fee."
        intake.cash_doubts.append(doubt("paypal_no_fee", text, file=file))


def _say_what_is_unknown(intake: Intake) -> None:
    sales = f"(select sale_id from paypal_rows where kind = {literal(PAYMENT.name)})"
    unlinked = f"{intake.not_yet_signed('paypal_rows')} anti join {sales} using (sale_id) where {IS_REVENUE}"
    if total := intake.total_in_words(unlinked, "-amount"):
        intake.caveat(
            f"PayPal's refunds and chargebacks of {total} belong to sales that its downloads do not hold. They are "
            "deducted all the same."
        )
    doubtful = f"paypal_rows where {IS_REVENUE} and not has_balance_impact"
    doubtful += f" and lower(status) in {literals(_NOT_COMPLETED)}"
    if total := intake.total_in_words(doubtful, "abs(amount)"):
        text = (
            f"PayPal's rows of {total} are pending or denied, and count though they may have moved no money. "
            "Download them with the column Balance Impact."
        )
        intake.warn(
            doubt("paypal_not_completed", text, total=total).about(intake.stakes(doubtful, "date", "abs(amount)"))
        )


SOURCE = TabularSource(
    "paypal",
    [ACTIVITY],
    _convert,
    name_at_the_bank="pay ?pal",
    download_with_balances="PayPal's activity download, with the column Balance",
)
