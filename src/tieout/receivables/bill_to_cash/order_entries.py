"""The orders table as invoices: each order and its cash go on their placements, or among the unlinked."""

from collections.abc import Iterator
from decimal import Decimal
from importlib.resources import files

from tieout.engines.duck import Duck
from tieout.engines.sql import literal
from tieout.ledger.build import Ledger
from tieout.money import ZERO
from tieout.receivables.bill_to_cash import entries
from tieout.receivables.bill_to_cash.entries import Entry
from tieout.receivables.bill_to_cash.links import Links
from tieout.receivables.bill_to_cash.placement_ids import PlacementIds
from tieout.receivables.shares import split, weights_of

_ORDERS = """
select
    placement, heading, order_id as number, amount, currency, location, customer_id as customer, customer_name,
    row_order as entry_order, has_link
from linked_orders
where heading is not null
"""
_ON_PLACEMENTS = f"""
select * exclude (has_link) from ({_ORDERS}) where placement is not null
union all by name
select * from linked_cash where placement is not null
"""
_UNLINKED = f"""
select
    heading as kind, * exclude (placement, heading, has_link),
    if(has_link, {literal(entries.FOR_NONE)}, {literal(entries.NAMES_NONE)}) as why
from ({_ORDERS})
where placement is null
union all by name
select 'cash' as kind, * exclude (placement, heading, value), {literal(entries.INVOICE_FOR_NONE)} as why
from linked_cash
where placement is null and heading <> 'refunded'
union all by name
select
    'cash' as kind, amount, currency, day, file || ':' || line as location, line as entry_order,
    {literal(entries.NO_INVOICE)} as why, concat_ws(' ', id, 'for ' || order_id) as description
from uncounted_payments
where disposition = 'orphan'
"""
_OFF_THE_BOOK = "order_entries anti join book on placement = placement_id"


def read_orders(engine: Duck, ledger: Ledger, links: Links, tax_rate: Decimal) -> None:
    """Make `linked_orders` and `order_entries` of the relation `table_orders`, and add to the unlinked."""
    joined = {number: ", ".join(placements) or None for number, placements in links.items()}
    engine.load_rows("order_links", {"number": "varchar", "placements": "varchar"}, joined.items())
    engine.create_table("linked_orders", _query(ledger, "linked_orders"))
    engine.create_table("linked_cash", _query(ledger, "linked_cash"))
    engine.create_table("order_entries", "from placement_entries where false")
    engine.execute(f"insert into order_entries by name {_ON_PLACEMENTS}")
    engine.execute(f"insert into unlinked by name {_UNLINKED}; drop table linked_cash")
    _divide_orders_for_several(engine, links, tax_rate)


def _divide_orders_for_several(engine: Duck, links: Links, tax_rate: Decimal) -> None:
    """A placement_id such as "plc_1, plc_2" is those two placements, and no third."""
    texts = [text for (text,) in engine.rows(f"select distinct placement from {_OFF_THE_BOOK}")]
    ids = PlacementIds(engine, [*texts, *(placement for linked in links.values() for placement in linked)])
    named = {text: ids.named_in(text) for text in texts} | {", ".join(each): list(each) for each in links.values()}
    several = {text: placements for text, placements in named.items() if len(placements) > 1}
    engine.load_rows("for_several", {"placement": "varchar"}, ([text] for text in several))
    condition = "placement in (from for_several)"
    query = f"select {', '.join(Entry._fields)} from order_entries where {condition} order by entry_order"
    whole = list(map(Entry._make, engine.rows(query)))
    engine.execute(f"delete from order_entries where {condition}")
    totals = {each.number: each.amount or ZERO for each in whole if each.heading in ("invoice", "credit note")}

    def shares() -> Iterator[Entry]:
        for entry in whole:
            placements = several[entry.placement]
            before_tax = totals.get(entry.number, ZERO) / (1 + tax_rate)
            weights = weights_of([ids.fees.get(each) for each in placements], before_tax)
            amounts, values = (
                [None] * len(weights) if sum_ is None else split(sum_, weights) for sum_ in (entry.amount, entry.value)
            )
            for placement, amount, value in zip(placements, amounts, values, strict=True):
                yield entry._replace(placement=placement, amount=amount, value=value, is_share=True)

    entries.add_entries(engine, shares(), "order_entries")


def _query(ledger: Ledger, name: str) -> str:
    query = files("tieout.receivables.bill_to_cash").joinpath(f"{name}.sql").read_text(encoding="utf-8")
    ledger.runner.build_inputs(query)
    return query
