"""Shopify Payments' transactions: a row for each movement of its balance, with the payout that it was paid in."""

from collections.abc import Sequence

from tieout.engines.sql import literal, lookup
from tieout.errors import InputError, Problem
from tieout.model.cash_kinds import FAILED_PAYOUT, FEE, PAYOUT, RESERVE, UNKNOWN, WITHHELD_TAX
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.model.relations import AMOUNT
from tieout.reading.schema import Column
from tieout.settings import SourceSettings, setting_advice, source_section
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import Layout, Leave, Versions, optional
from tieout.sources.exports.row_types import Patterns, meaning_of
from tieout.sources.exports.tabular import TabularSource
from tieout.sources.exports.two_accounts import doubt_files_that_pay_the_same_orders
from tieout.sources.intake import Intake
from tieout.sources.shopify import shop as shopify
from tieout.sources.shopify.payouts import PAYOUTS, state_payouts

NAME = "shopify_payments"

_PATTERNS: Patterns = (
    (PAYMENT.name, "charge|shop cash credit(?: reversal)?"),
    (REFUND.name, "refund(?: failure)?|shop cash refund debit(?: reversal)?"),
    (WITHHELD_TAX.name, "marketplace sales tax(?: refund| reversal)?|tax adjustment (?:debit|credit)(?: reversal)?"),
    (CHARGEBACK.name, "(?:chargeback|dispute)(?: won| lost| reversal| withdrawal)?"),
    (FEE.name, "(?:chargeback |dispute )?fee(?: refund| reversal)?"),
    (RESERVE.name, "reserved?(?: funds)?(?: reversal| withdrawal)?|chargeback hold(?: release)?"),
    (PAYOUT.name, "payout"),
    (FAILED_PAYOUT.name, "payout (?:failure|cancel|cancellation)"),
)
# Text that only ever rises. A payout that failed is tried again on a later day.
_PAYOUT_STAGE = f"""
{lookup("cast(payout_status as varchar)", {"pending": "0", "scheduled": "1", "in_transit": "2"}, "'3'")}
|| coalesce(payout_date[:10], '') || if(payout_status in ('failed', 'cancelled'), 'failed', '')
"""


def _derive(rows: str, settings: SourceSettings, intake: Intake) -> str:
    (file,) = intake.engine.one_row(f"select min(file) from {rows} where not has_currency")
    if file:
        advice = setting_advice(source_section(file), "defaults", {"currency": intake.currency.code})
        raise InputError(Problem(file, "has no column Currency", f"Give the currency of its payouts. {advice}"))
    return f"select *, {meaning_of('type', rows, _PATTERNS, settings, intake)} as kind from {rows}"


TRANSACTIONS = Layout(
    "Shopify Payments transactions",
    (
        Column("transaction_date", "date", filled=True),
        Column("type", "status", filled=True),
        Column("order_name", "id", "order"),
        Column("payout_date", "date"),
        Column("amount", "amount", filled=True),
        Column("fee", "amount"),
        Column("currency", "currency", required=False, filled=True),
        optional("payout_status", "status"),
        optional("payout_id", "id"),
        optional("net", "amount"),
        optional("test", "flag"),
    ),
    id=None,
    content=("transaction_date", "type", "order_name", "amount", "currency"),
    leaves=(Leave("test", "test money"),),
    versions=Versions(
        changing=("payout_status", "payout_date", "payout_id"),
        progress=(f"if(has_payout_status, {_PAYOUT_STAGE}, null)", "if(has_payout_id, payout_id is not null, null)"),
    ),
    derive=_derive,
    derived=("kind",),
)

# A pending row's date is only a forecast. Where a file has no ids, a payout goes by the id that another file gives to
# that day's, or else by the day itself.
_ROWS = f"""
with dated as (
    select
        * replace (cast(currency as varchar) as currency, cast(type as varchar) as type),
        case
            when payout_id is not null or coalesce(payout_status <> 'pending', not has_payout_id)
                then cast(payout_date[:10] as date)
        end as paid_on
    from {TRANSACTIONS.table}
),
ids_by_day as (
    select paid_on, currency, min(payout_id) as days_id from dated group by all having count(distinct payout_id) = 1
)
select
    dated.file, dated.line, dated.row_order, transaction_date as date, type, dated.amount, fee, net, dated.currency,
    order_name, paid_on,
    {{prefix}} || key as id,
    if(kind = {literal(PAYOUT.name)} and dated.amount > 0, {literal(FAILED_PAYOUT.name)}, kind) as kind,
    coalesce({{shop_prefix}} || order_name, {{prefix}} || key) as sale_id,
    coalesce(payout_id, days_id, paid_on || if(dated.currency = {{currency}}, '', '-' || dated.currency)) as payout,
    payout_status in ('failed', 'cancelled') as has_failed
from dated
left join ids_by_day using (paid_on, currency)
"""
_NO_ROWS = {
    "payout": "varchar", "paid_on": "date", "currency": "varchar", "kind": "varchar", "amount": AMOUNT, "fee": AMOUNT,
    "has_failed": "boolean",
}  # fmt: skip
_IS_PAYOUT = f"kind in ({literal(PAYOUT.name)}, {literal(FAILED_PAYOUT.name)})"
# The export has no row for a payout that failed, only that status on the rows in it.
_FAILURES = f"""
select
    payout, currency, cast(max(paid_on) as varchar) as date, sum(amount - coalesce(fee, 0)) as amount,
    min_by(file, row_order) as file, min_by(line, row_order) as line, min(row_order) as row_order
from shopify_payments_rows
where payout is not null
group by payout, currency
having bool_or(has_failed) and not bool_or({_IS_PAYOUT}) and max(paid_on) is not null
"""


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    if TRANSACTIONS not in layouts:
        intake.engine.load_rows("shopify_payments_rows", _NO_ROWS, [])
        state_payouts(intake)
        return
    engine, shop = intake.engine, _own_shop(intake)
    prefixes = {"prefix": shopify.id_prefix(intake.account, NAME), "shop_prefix": shopify.id_prefix(shop, shopify.NAME)}
    engine.create_view("shop_orders", f"from source_orders where source = 'shopify' and account = {literal(shop)}")
    engine.create_table("shopify_payments_rows", _ROWS.format(currency=literal(intake.currency.code), **prefixes))
    if PAYOUTS in layouts:
        state_payouts(intake)
    intake.cover_days(TRANSACTIONS.all_rows, "transaction_date", shop=shop)
    doubt_files_that_pay_the_same_orders(TRANSACTIONS, "order_name", intake, is_sale="type = 'charge'")
    doubt_rows_that_a_later_export_lacks(intake, listed_rows(TRANSACTIONS, "transaction_date", paid_on="payout_date"))
    intake.add_entries(
        "shopify_payments_rows",
        *("kind", "id", "date", "amount", "currency", "fee", "sale_id", "paid_on"),
        stated_net="net",
        type=f"if(kind = {literal(UNKNOWN.name)}, type, null)",
        payout_id=f"if({_IS_PAYOUT}, payout, null)",
        paid_in=f"if({_IS_PAYOUT}, null, payout)",
        text="type",
        reference="order_name",
    )
    failure = {"kind": literal(FAILED_PAYOUT.name), "id": "payout || '-failed'", "payout_id": "payout"}
    intake.add_entries(f"({_FAILURES})", "date", "amount", "currency", **failure)
    _say_which_orders_are_unknown(intake)


def _own_shop(intake: Intake) -> str:
    """The account of the shop whose orders these are: the one of the same name, or else the only one left."""
    shops, accounts = intake.accounts.get(shopify.NAME, []), intake.accounts[NAME]
    if intake.account in shops:
        return intake.account
    if intake.account == NAME and (shopify.NAME in shops or not shops):
        return shopify.NAME
    other_shops, other_accounts = set(shops) - set(accounts), set(accounts) - set(shops)
    if {NAME, shopify.NAME} <= other_shops | other_accounts:
        other_shops, other_accounts = other_shops - {shopify.NAME}, other_accounts - {NAME}
    if len(other_shops) == len(other_accounts) == 1:
        return other_shops.pop()
    if other_shops:
        (file,) = intake.engine.one_row(f"select min(file) from {TRANSACTIONS.all_rows}")
        found = f"could be of any of the shops {', '.join(shops)}, and one sale must count once"
        first, *others = [("account", shop) for shop in sorted(other_shops)]
        advice = setting_advice(source_section(file), *first, *others)
        raise InputError(Problem(file, found, f"Say which shop it is of. {advice}"))
    return intake.account


def _say_which_orders_are_unknown(intake: Intake) -> None:
    unknown = f"{intake.not_yet_signed('shopify_payments_rows')} anti join shop_orders on shop_orders.id = sale_id"
    if total := intake.total_in_words(f"{unknown} where kind = {literal(PAYMENT.name)}"):
        intake.caveat(
            f"Shopify Payments names no customer and no tax for sales of {total}. Shopify's orders export gives both."
        )


SOURCE = TabularSource(
    NAME,
    [TRANSACTIONS, PAYOUTS],
    _convert,
    name_at_the_bank="shopify",
    download_with_payouts="the list of payouts: in Shopify, the export on the page Payouts",
)
