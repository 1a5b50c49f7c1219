"""Shopify's two exports: orders give the customers, and transactions the money. Either serves alone too."""

from collections.abc import Sequence

from tieout.doubts import Stake, doubt
from tieout.engines.sql import literal, literals, lookup, sql_file
from tieout.model.kinds import PAYMENT, REFUND
from tieout.reading.headers import Header
from tieout.reading.schema import Column
from tieout.sources.exports.contradictions import doubt_rows_that_a_later_export_lacks, listed_rows
from tieout.sources.exports.layout import FirstRows, Layout, Leave, Versions, cells_of, optional
from tieout.sources.exports.tabular import TabularSource
from tieout.sources.exports.two_accounts import doubt_files_that_pay_the_same_orders
from tieout.sources.intake import Intake
from tieout.sources.shopify import tax

NAME = "shopify"

_REFUNDED = ("partially_refunded", "refunded")
_PAID = ("partially_paid", "paid", *_REFUNDED)
_STAGES = {"pending": 0, "authorized": 1, "expired": 2, "voided": 2} | {word: 3 + at for at, word in enumerate(_PAID)}
_BUYER = ("billing_name", "billing_country", "phone", "billing_phone")

ORDERS = Layout(
    "Shopify orders",
    (
        Column("name", "id", filled=True),
        Column("financial_status", "status"),
        Column("currency", "currency"),
        Column("total", "amount"),
        Column("email", "text"),
        optional("refunded_amount", "amount"),
        optional("cancelled_at", "text"),
        optional("taxes", "amount"),
        optional("created_at", "text"),  # Beside transactions it dates no money, so no form of it is refused.
        *(optional(name, "text") for name in _BUYER),
        *tax.COLUMNS,
    ),
    id="name",
    amount="total",
    leaves=(Leave("financial_status is null and total is null", "further line items", has_amount=False),),
    versions=Versions(
        changing=(
            *("financial_status", "refunded_amount", "cancelled_at", "taxes"),
            *("paid_at", "outstanding_balance", "payment_method"),
        ),
        progress=(
            lookup("cast(financial_status as varchar)", _STAGES),
            "refunded_amount",
            "if(has_cancelled_at, cancelled_at is not null, null)",
        ),
        describing=(*_BUYER, "created_at", *(column.name for column in tax.COLUMNS)),
        account_noun="shop",
    ),
    columns_when_alone=(
        optional("paid_at", "date"),
        optional("created_at", "date"),
        optional("outstanding_balance", "amount"),
        optional("payment_method", "status"),
    ),
)


def _has_shopifys_kinds(header: Header, rows: FirstRows) -> bool:
    """Its headers are common words, which a bank's table may have too."""
    kinds = {kind.lower() for kind in cells_of("kind", header, rows)}
    is_known = not kinds.isdisjoint({"sale", "capture", "authorization", "void", "change"}) or kinds <= {"refund"}
    return header.is_complete and (is_known or "gateway" in header.positions)


TRANSACTIONS = Layout(
    "Shopify transactions",
    (
        Column("name", "id", filled=True),
        Column("kind", "status", filled=True),
        Column("created_at", "date", filled=True),
        Column("status", "status", filled=True),
        Column("amount", "amount", filled=True),
        Column("currency", "currency", filled=True),
        optional("gateway", "status"),
        optional("test", "flag"),
    ),
    id=None,
    content=("name", "kind", "created_at", "status", "amount", "currency"),
    has_its_marks=_has_shopifys_kinds,
)

_ORDER_STATUS = f"""
case
    when financial_status in {literals(_PAID)} then 'paid'
    when cancelled_at is not null then 'cancelled'
    when financial_status = 'authorized' then 'pending'
    else cast(financial_status as varchar)
end
"""
# A number that a spreadsheet has shortened to 1.55501E+10 would make one customer of many.
_PHONE = """
case when coalesce(phone, billing_phone) not ilike '%e+%' then
    nullif(regexp_replace(coalesce(phone, billing_phone), '[^+0-9]', '', 'g'), '')
end
"""
_MONEY = f"""
select
    *,
    if(kind = 'refund', {literal(REFUND.name)}, {literal(PAYMENT.name)}) as our_kind,
    if(kind = 'change', -abs(amount), amount) as our_amount,
    if(test is true, 'bogus', coalesce(cast(gateway as varchar), '')) as our_gateway
from shopify_transactions
where status = 'success' and kind in ('sale', 'capture', 'change', 'refund')
"""
_PLACED_ON = "try_cast(left(created_at, 10) as date)"
# Where a spreadsheet has rewritten an order's own date, those of the other orders in its file stand in.
_DAYS_OF_ORDERS = """
select shopify_orders.file, min(shopify_money.created_at) as first_day, max(shopify_money.created_at) as last_day
from shopify_orders inner join shopify_money using (name)
group by all
"""
_REFUNDED_AMOUNT = "coalesce(nullif(abs(refunded_amount), 0), if(financial_status = 'refunded', total, 0))"
_DOUBTS = {  # Of paid orders, when there are no transactions: the condition and the words for each code.
    "shop_refunds_no_amount": (
        f"financial_status = 'partially_refunded' and {_REFUNDED_AMOUNT} = 0",
        "lack the amount of their refunds",
    ),
    "shop_partly_paid": (
        "financial_status = 'partially_paid' and outstanding_balance is null",
        "are partly paid, but count in full",
    ),
    "shop_several_methods": (
        "regexp_matches(cast(payment_method as varchar), '[+,]')",
        "were paid in several ways, perhaps not all cash",
    ),
}


def id_prefix(account: str, usual_account: str) -> str:
    """SQL for what stands before an account's ids. Each shop has an order #1001."""
    return literal("" if account == usual_account else f"{account}:")


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    if ORDERS in layouts:
        intake.add_orders(
            f"({sql_file(__package__, 'orders_with_lines')})",
            id=_own(intake, "name"),
            day=_PLACED_ON,
            status=_ORDER_STATUS,
            amount="total",
            currency="currency",
            party_email="email",
            party_phone=_PHONE,
            party_name="billing_name",
            party_country="billing_country",
            **tax.OF_AN_ORDER,
        )
    if TRANSACTIONS not in layouts:
        _take_money_from_orders(intake)
    elif ORDERS in layouts:
        _take_transactions(intake)
        _hold_orders_against_transactions(intake)
    else:
        _take_transactions(intake)
        intake.caveat("Shopify's transactions name no customers. For revenue by customer, add its orders export.")


def _own(intake: Intake, id_: str) -> str:
    return f"{id_prefix(intake.account, NAME)} || {id_}"


def _add_money(intake: Intake, money: str, **columns: str) -> None:
    """`money` is a query for rows with `name`, `currency`, and an entry's `kind`, `id` and `amount`."""
    intake.add_entries(
        f"({money})",
        *("kind", "currency"),
        id=_own(intake, "id"),
        sale_id=_own(intake, "name"),
        amount=f"if(kind = {literal(REFUND.name)}, -abs(amount), amount)",
        **columns,
    )


def _take_transactions(intake: Intake) -> None:
    is_sale = "status = 'success' and kind in ('sale', 'capture')"
    doubt_files_that_pay_the_same_orders(TRANSACTIONS, "name", intake, is_sale=is_sale)
    # The export goes by the order's day, so a late refund in it says nothing of the orders around that.
    series = "case when status = 'success' then if(kind = 'sale', '', name) end"
    doubt_rows_that_a_later_export_lacks(intake, listed_rows(TRANSACTIONS, "created_at", series))
    intake.engine.create_view("shopify_money", _MONEY)
    money = "select * replace (our_kind as kind, our_amount as amount), key as id from shopify_money"
    _add_money(intake, money, date="created_at", gateway="our_gateway")
    others = "shopify_transactions anti join shopify_money using (key)"
    is_familiar = "(status in ('pending', 'failure', 'error') or kind in ('authorization', 'void'))"
    left = {"reason": "kind || ', ' || status", "amount": "amount", "currency": "currency"}
    intake.leave(f"{others} where {is_familiar}", **left)
    intake.leave_unfamiliar(f"{others} where not {is_familiar}", "created_at", **left)
    for (file,) in intake.engine.rows("select distinct file from shopify_money where not has_gateway order by file"):
        text = f"{file} has no Gateway column, so gift cards and test orders in it are counted as cash."
        text += " Export it with that."
        intake.warn(doubt("shop_no_gateway_column", text, file=file))


def _hold_orders_against_transactions(intake: Intake) -> None:
    unknown = "shopify_money anti join shopify_orders using (name)"
    if total := intake.total_in_words(unknown):
        text = (
            f"Transactions of {total} are on orders that the orders export lacks. They count, with no customer: "
            "export orders from further back."
        )
        raised = doubt("shop_orders_missing", text, total=total)
        # A refund of an order from before the exports start is ordinary. A sale with no order lacks its tax.
        stakes = intake.stakes(f"{unknown} where our_kind = {literal(PAYMENT.name)}", "created_at")
        intake.warn(raised.about(stakes) if stakes else raised.as_note())

    def stakes_of(orders: str, amount: str) -> list[Stake]:
        rows = f"(select file, line, currency, {amount} as amount, {_PLACED_ON}::varchar as day from {orders})"
        days = "coalesce(day, first_day)", "coalesce(day, last_day)"
        return intake.stakes(f"{rows} left join ({_DAYS_OF_ORDERS}) using (file)", days[0], until=days[1])

    remedy = "Export the transactions of those orders too."
    for kind, statuses in (PAYMENT, _PAID), (REFUND, _REFUNDED):
        its_rows = f"(from shopify_money where our_kind = {literal(kind.name)})"
        should_have_some = f"financial_status in {literals(statuses)} and total <> 0"
        should_have_some += " and coalesce(refunded_amount, 0) = 0" if kind == REFUND else ""  # Those come next.
        unseen = f"shopify_orders anti join {its_rows} using (name) where {should_have_some}"
        if total := intake.total_in_words(unseen, "total"):
            (example,) = intake.engine.one_row(f"select min_by(name, row_order) from {unseen}")
            text = f"The transactions lack the {kind.name} of orders worth {total}, such as {example}. {remedy}"
            raised = doubt("shop_transactions_missing", text, kind=kind.name, total=total, example=example)
            intake.warn(raised.about(stakes_of(unseen, "total")))
    refunds = "(select name, sum(abs(amount)) as seen from shopify_money where kind = 'refund' group by name)"
    lacking = "abs(refunded_amount) - coalesce(seen, 0)"
    short = f"shopify_orders left join {refunds} using (name) where {lacking} > 0"
    if total := intake.total_in_words(short, lacking):
        (example,) = intake.engine.one_row(f"select min_by(name, row_order) from {short}")
        text = f"The transactions lack {total} of the refunds that orders state, such as {example}. {remedy}"
        intake.warn(doubt("shop_refunds_short", text, total=total, example=example).about(stakes_of(short, lacking)))


def _take_money_from_orders(intake: Intake) -> None:
    paid = f"shopify_orders where financial_status in {literals(_PAID)}"
    fault = "a paid order needs its Total and its Currency", "Use the export unedited."
    intake.refuse(f"{paid} and (total is null or currency is null)", "name", lambda _: fault)
    unpaid = f"shopify_orders where coalesce(financial_status not in {literals(_PAID)}, true)"
    intake.leave(unpaid, reason="'orders that are not paid'", amount="total", currency="currency")
    shared = {"date": "coalesce(paid_at, created_at)", "gateway": "coalesce(cast(payment_method as varchar), '')"}
    received = "total - if(financial_status = 'partially_paid', coalesce(outstanding_balance, 0), 0)"
    payment = f"{literal(PAYMENT.name)} as kind, name || '-payment' as id, {received} as amount"
    _add_money(intake, f"select *, {payment} from {paid}", **shared)
    refund = f"{literal(REFUND.name)} as kind, name || '-refund' as id, {_REFUNDED_AMOUNT} as amount"
    _add_money(
        intake, f"select *, {refund} from {paid} and {_REFUNDED_AMOUNT} <> 0", sale_date=shared["date"], **shared
    )
    intake.caveat(
        "Shopify's orders export has no dates for refunds, so each is dated with its order's payment, and a month may "
        "hold refunds that were made later. Add the transactions export, for their own dates."
    )
    if any(intake.engine.count_rows("shopify_orders", ["not has_payment_method"])):
        intake.caveat("With no Payment Method column, gift cards and test orders are counted as cash.")
    for code, (condition, words) in _DOUBTS.items():
        if total := intake.total_in_words(f"{paid} and {condition}", "total"):
            text = f"Orders worth {total} {words}. Add Shopify's transactions export."
            stakes = intake.stakes(f"{paid} and {condition}", shared["date"], "total")
            intake.warn(doubt(code, text, total=total).about(stakes))


SOURCE = TabularSource(NAME, [ORDERS, TRANSACTIONS], _convert, name_at_the_bank=None)
