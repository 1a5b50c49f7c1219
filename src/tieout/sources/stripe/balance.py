"""Stripe's two exports of its balance: a row for each movement of money, on its own date."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.doubts import doubt
from tieout.engines.sql import literal, literals, lookup, sql_file
from tieout.errors import shown
from tieout.model.cash_kinds import (
    CONVERSION,
    FAILED_PAYOUT,
    FEE,
    PAYOUT,
    PURCHASE,
    RESERVE,
    SENT_TO_OTHERS,
    TRANSFER,
    UNKNOWN,
    WITHHELD_TAX,
)
from tieout.model.kinds import CHARGEBACK, IS_REVENUE, KINDS, PAYMENT, REFUND
from tieout.model.relations import AMOUNT
from tieout.money import figure
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import Layout
from tieout.sources.exports.two_accounts import doubt_files_with_no_row_in_common
from tieout.sources.intake import Intake
from tieout.sources.stripe.balance_layouts import HISTORY, ITEMIZED
from tieout.sources.stripe.report_days import report_time_of

# The history's types, in the itemized report's words. It tells a dispute from other adjustments only by these signs.
_CATEGORY_OF_TYPE = """
case
    when type = 'payment' then 'charge'
    when type = 'transfer' and source = payout then 'payout'  -- Its name until 2017.
    when type = 'payment_refund' then 'refund'
    when type in ('payment_failure_refund', 'payment_reversal') then 'charge_failure'
    when type = 'dispute'
        or (type = 'adjustment' and (regexp_matches(source, '^(dp|du|pdp)_') or description ilike 'chargeback%'))
        then if(amount > 0, 'dispute_reversal', 'dispute')
    when type = 'adjustment' and regexp_matches(source, '^(re|pyr)_') and amount > 0 then 'refund_failure'
    else cast(type as varchar)
end
"""
_OWN_COLUMNS = {
    ITEMIZED: "cast(reporting_category as varchar) as category, gross, charge_id, source_id, "
    "null::varchar as available_on",
    HISTORY: f"{_CATEGORY_OF_TYPE} as category, amount as gross, null::varchar as charge_id, source as source_id, "
    "if(type = 'payout', coalesce(payout_date, available_on), null) as available_on",
}
_PAYOUT_DATE = "coalesce(payout_date, payout_date_utc)"
_TEXTS = (
    "key file created_utc made_at report_time available_on currency description paid_in customer_id customer_email "
    "customer_name country category source_id charge kind"
)
_OF_NO_EXPORT = dict.fromkeys(_TEXTS.split(), "varchar") | dict.fromkeys(["gross", "fee", "net"], AMOUNT)
_OF_NO_EXPORT |= {"line": "bigint", "row_order": "bigint", "states_fee": "boolean", "paid_on": "date"}
# A row whose charge the export does not name is a sale by itself.
_CHARGE = r"""
coalesce(
    charge_id,
    case when category = 'charge' or regexp_matches(source_id, '^(ch|py)_') then source_id end,
    case when category <> 'charge' then nullif(regexp_extract(description, '\b(ch|py)_[0-9A-Za-z]+'), '') end,
    key
)
"""
_CATEGORIES = {  # The kind, and whether the row undoes an earlier one.
    "charge": (PAYMENT, False),
    "partial_capture_reversal": (PAYMENT, True),
    "charge_failure": (PAYMENT, True),
    "refund": (REFUND, False),
    "refund_failure": (REFUND, True),
    "dispute": (CHARGEBACK, False),
    "dispute_reversal": (CHARGEBACK, True),
}
# The categories and types of the other rows. An application fee is earned, not charged, so it is no fee.
_PATTERNS = {
    FEE: "(stripe_|stripe_fx_|tax_)?fee|tax|network_cost",
    PAYOUT: "payout",
    FAILED_PAYOUT: "payout_(reversal|failure|cancel)",
    RESERVE: "(.*_)?(reserved?|minimum_balance)(_.*)?",
    TRANSFER: "topup(_.*)?",
    SENT_TO_OTHERS: "transfer(_.*)?",  # By Connect, to another Stripe account.
    WITHHELD_TAX: "withheld_tax",  # Only the setting `types` gives this.
    CONVERSION: "currency_conversion",
    PURCHASE: "issuing_transaction",
}
_CASES = [f"when regexp_full_match(category, '{pattern}') then '{kind.name}'" for kind, pattern in _PATTERNS.items()]
_OTHER_KIND = f"case {' '.join(_CASES)} else {literal(UNKNOWN.name)} end"
_KIND = lookup("category", {category: kind.name for category, (kind, _) in _CATEGORIES.items()}, _OTHER_KIND)


def join_layouts(intake: Intake, layouts: Sequence[Layout]) -> None:
    """Make `stripe_balance`. A row that both layouts hold is taken from the first, which says more."""
    if not layouts:
        intake.engine.load_rows("stripe_balance", _OF_NO_EXPORT, [])
        return
    shared = "key, file, line, row_order, created_utc, cast(currency as varchar) as currency, description, net, "
    shared += "payout as paid_in, customer_id, customer_email, customer_name, "
    shared += "coalesce(card_address_country, card_country) as country"
    queries, listed = [], []
    for layout in layouts:
        # Some exports write a fee with a minus, which the net then shows.
        fee = f"if(not has_fee or {layout.amount} + fee = net, {layout.amount} - net, fee) as fee, "
        fee += "has_fee or has_net as states_fee"
        paid_on = f"{_paid_on(intake, layout)} as paid_on"
        report_time = f"{report_time_of(layout, 'created_utc', intake)} as report_time"
        queries.append(f"select {shared}, {fee}, {paid_on}, {report_time}, {_OWN_COLUMNS[layout]} from {layout.table}")
        intake.cover_days(layout.all_rows, "created_utc")
        word, payout_date = ("reporting_category", _PAYOUT_DATE) if layout == ITEMIZED else ("type", "null")
        doubt_files_with_no_row_in_common(layout, "created_utc", intake, is_whole=f"{word} = 'payout'")
        # Stripe gives reports of one currency, and of all but the payouts.
        series = f"concat(currency, contains(cast({word} as varchar), 'payout'))"
        listed.append(listed_rows(layout, "created_utc", series, payout_date))
    doubt_rows_that_a_later_export_lacks(intake, *listed)
    rows = _each_once(intake, *queries) if len(queries) > 1 else queries[0]
    derived = f"{_CHARGE} as charge, {_KIND} as kind, null::varchar as made_at"
    kept = "* exclude (charge_id) replace (if(starts_with(category, 'payout'), source_id, null) as source_id)"
    intake.engine.create_table("stripe_balance", f"select {kept}, {derived} from ({rows})")
    for layout in layouts:
        intake.engine.execute(f"drop table {layout.all_rows}")  # Its memory is needed.


def _each_once(intake: Intake, itemized: str, history: str) -> str:
    """A query for the rows of both. One that both hold takes from the history what the itemized report lacks."""
    compared = ", ".join(f"{name} as first_{name}" for name in ("gross", "fee", "currency", "created_utc"))
    first = f"(select key, {compared}, file || ':' || line as first_at from ({itemized}))"
    twice = f"({history}) inner join {first} using (key)"
    intake.refuse(f"{twice} where gross <> first_gross", "key, gross, first_gross, first_at", _other_amount)
    hours_apart = "abs(epoch(moment_of(created_utc)) - epoch(moment_of(first_created_utc))) / 3600"
    differing = f"""case when fee <> first_fee then 'fee' when {hours_apart} >= 24 then 'date'
        when cast(currency as varchar) <> cast(first_currency as varchar) then 'currency' end"""
    intake.refuse(
        f"{twice} where {differing} is not null",
        f"key, {differing}, first_at",
        lambda key, name, other: (f"{shown(key)} has another {name} here than at {other}", "Use the exports unedited."),
    )
    intake.leave_repeats(twice, "gross")
    names = ["paid_in", "fee", "net", "source_id", "available_on", "description"]
    names += ["customer_id", "customer_email", "customer_name"]
    completed = ", ".join(f"coalesce(itemized.{name}, history.{name}) as {name}" for name in names)
    return f"""
        select itemized.* replace ({completed}, itemized.states_fee or history.states_fee is true as states_fee)
        from ({itemized}) as itemized left join ({history}) as history using (key)
        union all by name
        from ({history}) anti join {ITEMIZED.table} using (key)
    """


def _paid_on(intake: Intake, layout: Layout) -> str:
    """SQL for the day of a row's payout, where only a report that has no rows for payouts can tell of it."""
    if layout == ITEMIZED:
        dating = f"having count({_PAYOUT_DATE}) > 0 and count(*) filter (reporting_category = 'payout') = 0"
        reports = [part for (part,) in intake.engine.rows(f"select part from {layout.all_rows} group by part {dating}")]
        if reports:
            named = f"select distinct payout from {layout.all_rows} where part in {literals(reports)}"
            return f"case when payout in ({named}) then cast({_PAYOUT_DATE}[:10] as date) end"
    return "cast(null as date)"


def convert(intake: Intake) -> None:
    revenue = intake.keep("stripe_balance").where(IS_REVENUE)
    coming_in = literals(category for category, (kind, undoes) in _CATEGORIES.items() if (kind.sign > 0) != undoes)
    is_wrong = f"if(category in {coming_in}, gross < 0, gross > 0)"
    intake.refuse(str(revenue.where(is_wrong)), "category, gross > 0", _wrong_sign)
    columns = {
        "kind": "kind", "id": "key", "date": "created_utc", "amount": "gross", "currency": "currency", "fee": "fee",
        "stated_net": "net", "paid_on": "paid_on", "party_id": "customer_id", "party_email": "customer_email",
        "party_name": "customer_name", "party_country": "country",
    }  # fmt: skip
    intake.add_entries(revenue, "paid_in", sale_id="charge", text="description", **columns)
    intake.add_entries(
        f"({sql_file(__package__, 'other_rows', revenue_kinds=literals(KINDS))})",
        "payout_id",
        type="category",
        sale_date="made_at",
        paid_in="nullif(paid_in, payout_id)",
        text=f"if(kind = {literal(UNKNOWN.name)}, concat_ws(': ', category, description), description)",
        **columns,
    )
    _say_what_is_unknown(intake, f"(from {revenue})")
    for (file,) in intake.distinct("file", "stripe_balance where not states_fee"):
        text = f"{file} has no column fee, so its fees are missing. Export it with that."
        intake.cash_doubts.append(doubt("stripe_balance_no_fee", text, file=file))


def say_if_it_holds_no_payout(intake: Intake) -> None:
    conditions = ["true", "category = 'payout'", "paid_on is not null"]
    rows, payouts, dated = intake.engine.count_rows("stripe_balance", conditions)
    if rows and not (payouts or dated):
        intake.cash_caveats.append(
            f"The exports of {intake.account} hold no payout, so its money is not followed to the bank. If there were "
            "any, add the itemized Payouts of Stripe's Balance report."
        )


def _say_what_is_unknown(intake: Intake, revenue: str) -> None:
    later_rows = "(from stripe_balance where category <> 'charge')"
    charged = f"(from stripe_balance semi join {later_rows} using (charge) where category = 'charge')"
    unsigned = intake.not_yet_signed(revenue, "created_utc")
    uncharged = f"{unsigned} anti join {charged} using (charge) where category <> 'charge'"
    if total := intake.total_in_words(uncharged, "-gross"):
        intake.caveat(
            f"Refunds, disputes and reductions of {total} belong to charges that the export does not name or does not "
            "hold. They are deducted all the same. To link them, export from further back, with the column charge_id."
        )
    conditions = ["true", "coalesce(customer_id, customer_email) is not null", "category = 'dispute'"]
    rows, with_customer, disputes = intake.engine.count_rows(unsigned, conditions)
    if rows and not with_customer:
        intake.caveat("Stripe's export names no customers. For revenue by customer, add the column customer_id.")
    if disputes:
        intake.caveat("A dispute is deducted when Stripe withdraws its money, and given back on the day it is won.")


def _wrong_sign(category: str, is_positive: bool) -> tuple[str, str]:
    return f"the gross of a {category} is not {'negative' if is_positive else 'positive'}", "Use the export unedited."


def _other_amount(key: str, here: Decimal, there: Decimal, location: str) -> tuple[str, str]:
    return f"{shown(key)} is {figure(here)} here but {figure(there)} at {location}", "Use the exports unedited."
