"""Shopify's two exports: orders give the customers, and transactions the money. Either serves alone too."""

from collections.abc import Sequence

from tieout.engines.sql import literal, literals, lookup
from tieout.ledger.kinds import PAYMENT, REFUND
from tieout.reading.schema import Column
from tieout.sources.intake import Intake
from tieout.sources.layout import Layout, Leave, Versions, optional
from tieout.sources.shopify_tax import say_how_tax_is_shared, tax_in
from tieout.sources.tabular import TabularSource
from tieout.sources.two_accounts import doubt_files_that_pay_the_same_orders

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
        *(optional(name, "text") for name in _BUYER),
    ),
    id="name",
    amount="total",
    leaves=(Leave("financial_status is null and total is null", "further line items", has_amount=False),),
    versions=Versions(
        changing=(
            *("financial_status", "refunded_amount", "cancelled_at"),
            *("paid_at", "outstanding_balance", "payment_method"),
        ),
        progress=(
            lookup("cast(financial_status as varchar)", _STAGES),
            "refunded_amount",
            "if(has_cancelled_at, cancelled_at is not null, null)",
        ),
        describing=(*_BUYER, "taxes"),
        account_noun="shop",
    ),
    columns_when_alone=(
        optional("paid_at", "date"),
        optional("created_at", "date"),
        optional("outstanding_balance", "amount"),
        optional("payment_method", "status"),
    ),
    columns_for_a_close=(optional("taxes", "amount"),),
)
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
_REFUNDED_AMOUNT = "coalesce(nullif(abs(refunded_amount), 0), if(financial_status = 'refunded', total, 0))"
_DOUBTS = {  # Of paid orders, when there are no transactions.
    f"financial_status = 'partially_refunded' and {_REFUNDED_AMOUNT} = 0": "lack the amount of their refunds",
    "financial_status = 'partially_paid' and outstanding_balance is null": "are partly paid, but count in full",
    "regexp_matches(cast(payment_method as varchar), '[+,]')": "were paid in several ways, perhaps not all cash",
}


def id_prefix(account: str, usual_account: str) -> str:
    """SQL for what stands before an account's ids. Each shop has an order #1001."""
    return literal("" if account == usual_account else f"{account}:")


def _convert(intake: Intake, layouts: Sequence[Layout]) -> None:
    orders = f"from source_orders where source = {literal(NAME)} and account = {literal(intake.account)}"
    intake.engine.create_view("shop_orders", orders)
    if ORDERS in layouts:
        intake.add_orders(
            "shopify_orders",
            id=_own(intake, "name"),
            tax="taxes",
            status=_ORDER_STATUS,
            amount="total",
            currency="currency",
            buyer_email="email",
            buyer_phone=_PHONE,
            buyer_name="billing_name",
            buyer_country="billing_country",
        )
    if TRANSACTIONS not in layouts:
        _take_money_from_orders(intake)
    elif ORDERS in layouts:
        _take_transactions(intake)
        _hold_orders_against_transactions(intake)
    else:
        _take_transactions(intake)
        _add_unknown_orders(intake, "shopify_money")
        intake.caveat("Shopify's transactions name no customers. For revenue by customer, add its orders export.")
    say_how_tax_is_shared(intake)


def _own(intake: Intake, id_: str) -> str:
    return f"{id_prefix(intake.account, NAME)} || {id_}"


def _add_money(intake: Intake, money: str, **columns: str) -> None:
    """`money` is a query for rows with `name`, `currency`, and a movement's `kind`, `id` and `amount`."""
    taxed = f"""
        select money.*, {tax_in("money")} as tax
        from ({money}) as money left join shop_orders on shop_orders.id = {_own(intake, "name")}
    """
    intake.add_movements(
        f"({taxed})",
        id=_own(intake, "id"),
        order_id=_own(intake, "name"),
        status=f"if(kind = {literal(REFUND.name)}, 'completed', 'captured')",
        **{name: name for name in ("kind", "amount", "currency", "tax")},
        **columns,
    )


def _take_transactions(intake: Intake) -> None:
    is_sale = "status = 'success' and kind in ('sale', 'capture')"
    doubt_files_that_pay_the_same_orders(TRANSACTIONS, "name", intake, is_sale=is_sale)
    intake.engine.create_view("shopify_money", _MONEY)
    money = "select * replace (our_kind as kind, our_amount as amount), key as id from shopify_money"
    _add_money(intake, money, date="created_at", gateway="our_gateway")
    others = "shopify_transactions anti join shopify_money using (key)"
    is_familiar = "(status in ('pending', 'failure', 'error') or kind in ('authorization', 'void'))"
    left = {"reason": "kind || ', ' || status", "amount": "amount", "currency": "currency"}
    intake.leave(f"{others} where {is_familiar}", **left)
    intake.leave_unfamiliar(f"{others} where not {is_familiar}", **left)
    for (file,) in intake.engine.rows("select distinct file from shopify_money where not has_gateway order by file"):
        intake.warn(f"{file} has no Gateway column, so gift cards and test orders in it are counted as cash.")


def _add_unknown_orders(intake: Intake, transactions: str) -> None:
    first_of_each = "row_number() over (partition by name order by row_order) = 1"
    rows = f"{transactions} qualify {first_of_each}"
    intake.add_orders(rows, id=_own(intake, "name"), status="'paid'", currency="currency")


def _hold_orders_against_transactions(intake: Intake) -> None:
    unknown = "shopify_money anti join shopify_orders using (name)"
    _add_unknown_orders(intake, unknown)
    if total := intake.total_in_words(unknown):
        intake.warn(
            f"Transactions of {total} are on orders that the orders export lacks. They count, with no customer: "
            "export orders from further back."
        )
    for kind, statuses in (PAYMENT, _PAID), (REFUND, _REFUNDED):
        its_rows = f"(from shopify_money where our_kind = {literal(kind.name)})"
        should_have_some = f"financial_status in {literals(statuses)} and total <> 0"
        should_have_some += " and coalesce(refunded_amount, 0) = 0" if kind == REFUND else ""  # Those come next.
        unseen = f"shopify_orders anti join {its_rows} using (name) where {should_have_some}"
        if total := intake.total_in_words(unseen, "total"):
            (example,) = intake.engine.one_row(f"select min_by(name, row_order) from {unseen}")
            intake.warn(f"The transactions lack the {kind.name} of orders worth {total}, such as {example}.")
    refunds = "(select name, sum(abs(amount)) as seen from shopify_money where kind = 'refund' group by name)"
    lacking = "abs(refunded_amount) - coalesce(seen, 0)"
    short = f"shopify_orders left join {refunds} using (name) where {lacking} > 0"
    if total := intake.total_in_words(short, lacking):
        (example,) = intake.engine.one_row(f"select min_by(name, row_order) from {short}")
        intake.warn(f"The transactions lack {total} of the refunds that orders state, such as {example}.")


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
    for condition, doubt in _DOUBTS.items():
        if total := intake.total_in_words(f"{paid} and {condition}", "total"):
            intake.warn(f"Orders worth {total} {doubt}. Add Shopify's transactions export.")


SOURCE = TabularSource(NAME, [ORDERS, TRANSACTIONS], _convert)
