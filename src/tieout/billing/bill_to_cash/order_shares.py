"""Our own table's orders as invoices: each order and its cash go on their placements, or on none."""

from decimal import Decimal

from tieout.billing.bill_to_cash import shares
from tieout.billing.bill_to_cash.links import Links
from tieout.billing.bill_to_cash.placement_ids import PlacementIds
from tieout.billing.bill_to_cash.shares import SHARE_COLUMNS, Share, add_shares, divide
from tieout.books.revenue.build import Ledger
from tieout.engines.duck import Duck
from tieout.engines.sql import literal, sql_file
from tieout.errors import InputError, Problem, shown
from tieout.model.kinds import KINDS
from tieout.money import ZERO
from tieout.settings import Settings, setting_advice

_FIRST_FOR_A_PLACEMENT = """
select location, number from order_shares where heading = 'invoice' and placement is not null
order by share_order limit 1
"""


def add_orders(engine: Duck, ledger: Ledger, links: Links, settings: Settings, *, has_invoices: bool) -> None:
    """Make `linked_orders` of the relation `table_orders`, and add their shares to those of the invoices."""
    joined = {number: ", ".join(placements) or None for number, placements in links.items()}
    engine.load_rows("order_links", {"number": "varchar", "placements": "varchar"}, joined.items())
    ledger.runner.build("owners", "ledger_payments")
    engine.create_table("linked_orders", sql_file(__package__, "linked_orders"))
    engine.create_view("linked_cash", sql_file(__package__, "linked_cash", **{kind: literal(kind) for kind in KINDS}))
    query = sql_file(
        __package__,
        "order_shares",
        for_none=literal(shares.FOR_NONE),
        names_none=literal(shares.NAMES_NONE),
        invoice_for_none=literal(shares.INVOICE_FOR_NONE),
        no_invoice=literal(shares.NO_INVOICE),
    )
    engine.create_table("order_shares", "from shares where false")
    engine.execute(f"insert into order_shares by name {query}")
    _divide_orders_for_several(engine, links, settings.book.tax_rate)

    # One sale counts once: where orders are the same money as invoices, a placement's invoices stand for them.
    rows, said = "order_shares", settings.close.orders_table or settings.close.payments_table
    if has_invoices and said is None:
        for location, number in list(engine.rows(_FIRST_FOR_A_PLACEMENT)):
            found = f"order {shown(number)} is for a placement, and there are invoices too, so it may be one of them"
            advice = setting_advice("close", "orders_table", "same money", ("orders_table", "other money"))
            raise InputError(Problem(location, found, f"It is other money if no order is among the invoices. {advice}"))
    if said == "same money":
        rows += " anti join (select placement from shares where heading = 'invoice') using (placement)"
    after_invoices = "* replace (share_order + (select count(*) from shares) as share_order)"
    engine.execute(f"insert into shares by name select {after_invoices} from {rows}; drop table order_shares")


def _divide_orders_for_several(engine: Duck, links: Links, tax_rate: Decimal) -> None:
    """Divide an order whose placement_id is such as "plc_1, plc_2": it is for those two, and for no third."""
    off_the_book = "select distinct placement from order_shares anti join book on placement = placement_id"
    texts = [text for (text,) in engine.rows(off_the_book) if text]
    ids = PlacementIds(engine, [*texts, *(placement for linked in links.values() for placement in linked)])
    named = {text: ids.named_in(text) for text in texts} | {", ".join(linked): linked for linked in links.values()}
    several = {text: placements for text, placements in named.items() if len(placements) > 1}
    engine.load_rows("for_several", {"placement": "varchar"}, ([text] for text in several))
    rows = "order_shares where placement in (from for_several)"
    wholes = list(map(Share._make, engine.rows(f"select {SHARE_COLUMNS} from {rows} order by share_order")))
    engine.execute(f"delete from {rows}")
    totals = {whole.number: whole.amount or ZERO for whole in wholes if whole.heading in ("invoice", "credit note")}
    parts = (
        divide(whole, several[whole.placement or ""], ids.fees, totals.get(whole.number, ZERO) / (1 + tax_rate))
        for whole in wholes
    )
    add_shares(engine, (share for divided in parts for share in divided), "order_shares")
