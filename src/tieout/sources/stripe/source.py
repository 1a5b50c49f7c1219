"""Stripe's exports, which may be given together: money that several of them hold counts once."""

from collections.abc import Sequence

from tieout.doubts import doubt
from tieout.engines.sql import literal
from tieout.model.kinds import CHARGEBACK, IS_REVENUE, PAYMENT, REFUND, SHOWN_AMOUNT
from tieout.money import ZERO, figure
from tieout.sources.exports.layout import Layout
from tieout.sources.exports.tabular import TabularSource
from tieout.sources.intake import Intake
from tieout.sources.stripe import balance, payments, payouts, report_days
from tieout.sources.stripe.balance_layouts import HISTORY, ITEMIZED
from tieout.sources.stripe.payments import PAYMENTS
from tieout.sources.stripe.payout_layouts import ITEMIZED_PAYOUTS, LISTED_PAYOUTS
from tieout.sources.stripe.summary import SUMMARY, days_of, read_summaries, state_balances_and_totals

_ADD_CUSTOMERS = """
update stripe_balance set
    customer_id = coalesce(stripe_balance.customer_id, charges.customer_id),
    customer_email = coalesce(stripe_balance.customer_email, charges.customer_email),
    customer_name = coalesce(customer_name, charges.customer_description),
    country = coalesce(stripe_balance.country, charges.country)
from stripe_charges as charges
where charge = charges.key
"""
# In the currency of the balance.
_STATED_BY_PAYMENTS = f"""
with stated as (
    select
        {literal(PAYMENT.name)} as kind, created_date_utc as date,
        coalesce(settled, amount) as amount, coalesce(settled_in, currency) as currency, file, line
    from stripe_charges where not is_unpaid
    union all
    select
        {literal(REFUND.name)}, coalesce(refunded_date_utc, created_date_utc),
        coalesce(refunded_as_settled, refunded), coalesce(settled_in, currency), file, line
    from stripe_refunds where refunded <> 0
    union all
    select
        {literal(CHARGEBACK.name)}, coalesce(dispute_date_utc, created_date_utc),
        coalesce(disputed_as_settled, disputed), coalesce(settled_in, currency), file, line
    from stripe_disputes where dispute_status = 'lost'
)
select *, exists (from stripe_spans where moment_of(date) between starts and ends) as is_covered from stated
"""
_IN_BOTH = f"""
select kind, currency, amount, date, file, line from stated_by_payments where is_covered
union all
select kind, currency, -abs(amount), date, file, line from stripe_entries where {IS_REVENUE} and {SHOWN_AMOUNT} > 0
"""
_LACKING = f"select kind, currency, sum(amount) as amount from ({_IN_BOTH}) group by all having sum(amount) > 0"
_LACKING_BY_MONTH = f"""
select
    kind, currency, min(date) as first_day, max(date) as last_day, sum(amount) as amount,
    min_by(file, (amount < 0, date)) as file, min_by(line, (amount < 0, date)) as line
from ({_IN_BOTH})
group by kind, currency, date[:7]
having sum(amount) > 0
"""
_CHARGED_MORE = f"""
select entries.date, entries.file, entries.line, entries.currency, entries.amount - stated as amount, charges.key
from stripe_entries as entries
inner join (
    select key, coalesce(settled, amount) as stated, coalesce(settled_in, currency) as currency from stripe_charges
) as charges on entries.sale_id = charges.key and entries.currency = charges.currency
where entries.kind = {literal(PAYMENT.name)} and entries.amount > stated
"""


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    of_the_balance = [layout for layout in layouts if layout in (ITEMIZED, HISTORY)]
    of_payouts = [layout for layout in layouts if layout in (ITEMIZED_PAYOUTS, LISTED_PAYOUTS)]
    has_payments_twice = PAYMENTS in layouts and bool(of_the_balance)
    if PAYMENTS in layouts and not of_the_balance:
        payments.convert(intake)
    if list(layouts) == [PAYMENTS]:
        return
    balance.join_layouts(intake, of_the_balance)
    if of_payouts:
        payouts.join_to_the_balance(intake, of_payouts)
    if SUMMARY in layouts and (summaries := read_summaries(intake)):
        days = [days_of(summary, summaries) for summary in summaries]
        report_days.date_rows_as_the_report_does(days, intake)
        for summary, its_days in zip(summaries, days, strict=True):
            state_balances_and_totals(summary, its_days, intake)
    elif not of_payouts:
        balance.say_if_it_holds_no_payout(intake)
    if has_payments_twice:
        _add_customers_from_payments(intake)
    balance.convert(intake)
    if has_payments_twice:
        _hold_payments_against_balance(intake)


def _add_customers_from_payments(intake: Intake) -> None:
    """The balance has each movement on its own day, so beside it the payments export only says who paid."""
    payments.split_rows(intake)
    intake.engine.execute(_ADD_CUSTOMERS)
    reason = "'payments that the balance export holds too'"
    intake.leave("stripe_charges", reason=reason, amount="amount", currency="currency")


def _hold_payments_against_balance(intake: Intake) -> None:
    """The payments export's money was left, so the balance must really hold it."""
    is_own = f"source = 'stripe' and account = {literal(intake.account)}"
    intake.engine.create_view("stripe_spans", f"from covered_spans where {is_own}")
    intake.engine.create_view("stripe_entries", f"from source_entries where {is_own}")
    intake.engine.create_table("stated_by_payments", _STATED_BY_PAYMENTS)
    for kind in PAYMENT, REFUND, CHARGEBACK:
        rows = f"stated_by_payments where kind = {literal(kind.name)}"
        if total := intake.total_in_words(f"{rows} and not is_covered"):
            text = (
                f"Stripe's payments export has {kind.name} of {total} on days that its balance export does not cover. "
                f"They are not {kind.verb}: export the balance for those days too."
            )
            stakes = intake.stakes(f"{rows} and not is_covered", "date")
            intake.warn(doubt("stripe_days_uncovered", text, kind=kind.name, total=total).about(stakes))
        if total := intake.total_in_words(f"({_LACKING}) where kind = {literal(kind.name)}"):
            text = (
                f"On the days that both cover, Stripe's payments export has {total} more of {kind.name} than its "
                f"balance export. That is not {kind.verb}: check that both are of one account, and unfiltered."
            )
            months = f"({_LACKING_BY_MONTH}) where kind = {literal(kind.name)}"
            stakes = intake.stakes(months, "first_day", until="last_day")
            intake.warn(doubt("stripe_balance_short", text, kind=kind.name, total=total).about(stakes))
    for stake in intake.stakes(f"({_CHARGED_MORE})", "date"):
        more = f"{figure(stake.amount or ZERO)} {stake.currency}"
        text = (
            f"Charges of {stake.first} are {more} more in Stripe's balance export ({stake.at}) than in its payments "
            "export. The balance export counts: download both again, unedited."
        )
        facts = {"account": intake.account, "day": str(stake.first), "more": more}
        intake.warn(doubt("stripe_charges_differ", text, **facts).about([stake]))


_LAYOUTS = PAYMENTS, ITEMIZED, HISTORY, ITEMIZED_PAYOUTS, LISTED_PAYOUTS, SUMMARY
SOURCE = TabularSource(
    "stripe",
    _LAYOUTS,
    _convert,
    name_at_the_bank="stripe",
    download_with_balances="the three files of Stripe's Balance report: summary, itemized activity and payouts",
    download_with_payouts="the list of payouts: the itemized payouts of Stripe's Balance report",
)
