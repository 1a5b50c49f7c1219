"""PayPal's activity download: a row for each movement of its balance, with the balance after it."""

from collections.abc import Sequence
from itertools import groupby
from string import Template

from tieout.engines.sql import literal, literals
from tieout.ledger.cash_kinds import FAILED_PAYOUT, PAYOUT, PURCHASE, UNKNOWN
from tieout.ledger.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.sources import processor_rows
from tieout.sources.intake import Intake, moment_of
from tieout.sources.layout import Layout
from tieout.sources.paypal_layout import ACTIVITY
from tieout.sources.paypal_types import NOTICE, REVERSAL
from tieout.sources.processor_rows import IS_FIRST_OF_ITS_ORDER, IS_REVENUE
from tieout.sources.statement import StatementLine, with_running_balance
from tieout.sources.tabular import TabularSource
from tieout.sources.two_accounts import doubt_files_with_no_row_in_common

_MEANINGS = {
    "payment": PAYMENT.name, "refund": REFUND.name, "chargeback": CHARGEBACK.name, "reversal": REVERSAL,
    "purchase": PURCHASE.name, "payout": PAYOUT.name, "failed_payout": FAILED_PAYOUT.name, "notice": NOTICE,
    "unknown": UNKNOWN.name,
}  # fmt: skip

# A type says what happened, but not whether the firm was selling or buying. The payment that it goes back to does. A
# chargeback may name its hold, and its reversal the chargeback, so references are followed for three steps.
_ROWS = Template(f"""
with numbered as (
    select
        *,
        row_number() over (partition by transaction_id order by {moment_of("date")}, gross desc, key) as nth
    from paypal_activity
),
originals as (
    select
        transaction_id as id,
        case when meaning = $payment then gross >= 0 end as is_sale,
        meaning = $refund and gross < 0 as is_own_refund,
        case when meaning <> $payment then reference_txn_id end as names
    from numbered where nth = 1
),
traced as (
    select
        numbered.*,
        coalesce(own.is_sale, one.is_sale, two.is_sale, three.is_sale) as is_of_a_sale,
        one.is_own_refund as names_a_refund,
        case
            when meaning = $payment or own.is_sale then transaction_id
            else coalesce(two.names, one.names, reference_txn_id, transaction_id)
        end as order_id
    from numbered
    left join originals as own on own.id = transaction_id
    left join originals as one on one.id = reference_txn_id and meaning <> $payment
    left join originals as two on two.id = one.names
    left join originals as three on three.id = two.names
)
select
    key, file, line, row_order, date, type, status, has_balance_impact, order_id, name, country_code, invoice_number,
    transaction_id || if(nth = 1, '', '-' || nth) as id,
    case
        when meaning = $payment then if(coalesce(is_of_a_sale, gross >= 0), $payment, $purchase)
        when meaning in ($refund, $chargeback, $reversal) and not is_of_a_sale then $purchase
        when meaning = $refund then if(gross <= 0 or names_a_refund, $refund, $purchase)
        when meaning = $reversal then if(gross <= 0 or is_of_a_sale, $chargeback, $purchase)
        when meaning in ($payout, $failed_payout) then if(gross <= 0, $payout, $failed_payout)
        when meaning = $notice then $unknown
        else meaning
    end as kind,
    case
        when kind = $payout then transaction_id
        when kind = $failed_payout then if(nth = 1, coalesce(reference_txn_id, transaction_id), transaction_id)
    end as payout_id,
    gross as amount, -coalesce(fee, 0) as fee, net, cast(currency as varchar) as currency,
    nullif(sales_tax, 0) as tax,
    if(gross < 0, to_email_address, from_email_address) as email
from traced
""").substitute({name: literal(meaning) for name, meaning in _MEANINGS.items()})

# Each file's own rows and balances, under the ids and days that the rows have among all the files.
_STATEMENT_LINES = """
select in_file.file, paypal_rows.currency, id, cast(paypal_rows.date[:10] as date), amount - paypal_rows.fee,
    in_file.line, balance
from paypal_activity_in_files as in_file inner join paypal_rows using (key)
qualify row_number() over (partition by part, key order by in_file.line) = 1
order by part, paypal_rows.currency, in_file.line
"""
_NOT_COMPLETED = (
    "pending", "denied", "cancelled", "canceled", "failed", "en attente", "refusé", "annulé", "ausstehend",
    "abgelehnt", "storniert", "in sospeso", "rifiutata", "annullata",
)  # fmt: skip


def _convert(intake: Intake, _: Sequence[Layout]) -> None:
    intake.engine.create_table("paypal_rows", _ROWS)
    doubt_files_with_no_row_in_common(ACTIVITY, "date", intake, is_whole="balance is not null")
    intake.cover_days(ACTIVITY.all_rows, "date")
    intake.add_orders(
        f"paypal_rows where {IS_REVENUE} qualify {IS_FIRST_OF_ITS_ORDER}",
        id="order_id",
        status="'paid'",
        currency="currency",
        buyer_email="email",
        buyer_name="name",
        buyer_country="country_code",
    )
    details = {"party": "coalesce(name, email)", "text": "type", "reference": "invoice_number"}
    processor_rows.hand_over(intake, "paypal_rows", "PayPal", payout_id="payout_id", **details)
    if intake.keeps_cash:
        _state_balances(intake)
    _say_what_is_unknown(intake)


def _state_balances(intake: Intake) -> None:
    for (file, currency), rows in groupby(intake.engine.rows(_STATEMENT_LINES), key=lambda row: row[:2]):
        lines = [StatementLine(*row[2:]) for row in rows]
        if any(line.balance is not None for line in lines):
            intake.statements.append(with_running_balance(intake.account, currency, file, lines))


def _say_what_is_unknown(intake: Intake) -> None:
    sales = f"(select order_id from paypal_rows where kind = {literal(PAYMENT.name)})"
    if total := intake.total_in_words(f"paypal_rows anti join {sales} using (order_id) where {IS_REVENUE}", "-amount"):
        intake.caveat(
            f"PayPal's refunds and chargebacks of {total} belong to sales that its downloads do not hold. They are "
            "deducted all the same."
        )
    doubtful = f"paypal_rows where {IS_REVENUE} and not has_balance_impact"
    if total := intake.total_in_words(f"{doubtful} and lower(status) in {literals(_NOT_COMPLETED)}", "abs(amount)"):
        intake.warn(
            f"PayPal's rows of {total} are pending or denied, and count though they may have moved no money. "
            "Download them with the column Balance Impact."
        )


SOURCE = TabularSource("paypal", [ACTIVITY], _convert)
