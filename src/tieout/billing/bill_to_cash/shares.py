"""Shares: the parts of each invoice and order, and of the cash for it, that are on one placement or on none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from tieout.engines.duck import Duck
from tieout.engines.sql import sql_file
from tieout.matching.split import split
from tieout.money import ZERO, to_cents, total

Heading = Literal["invoice", "credit note", "draft", "collected", "refunded", "set_aside", "written off"]

# Why a share is on no placement.
NAMES_NONE = "it names no placement"
LINE_NAMES_NONE = "this line names no placement"
FOR_NONE = "it is marked as for no placement"
INVOICE_FOR_NONE = "its invoice is on no placement"
NO_INVOICE = "it is on no invoice"


class Share(NamedTuple):
    placement: str | None
    heading: Heading
    number: str  # The invoice's or the order's.
    amount: Decimal | None  # With tax. None: an order that does not say, and so is for the fee.
    currency: str | None
    location: str
    customer: str | None = None
    customer_name: str | None = None  # Where `customer` is an id.
    day: date | None = None
    tax: Decimal | None = None  # None: it is not stated.
    value: Decimal | None = None  # In the company's currency, where the books have one.
    is_divided: bool | None = None  # It was worked out from a sum for several placements, and so may be a cent out.
    why: str | None = None  # It is on no placement.
    description: str | None = None  # Of one that is on no placement.


SHARE_COLUMNS = ", ".join(Share._fields)

_TYPES = dict.fromkeys(["amount", "tax", "value"], "decimal(38, 4)") | {"day": "date", "is_divided": "boolean"}
_COLUMNS = {name: _TYPES.get(name, "varchar") for name in Share._fields} | {"share_order": "bigint"}


def create_shares(engine: Duck) -> None:
    """Make the empty table `shares`, and its two parts `placement_shares` and `unlinked`."""
    engine.execute(f"create table shares ({', '.join(f'{name} {kind}' for name, kind in _COLUMNS.items())})")
    engine.create_view("placement_shares", "from shares where placement is not null")
    engine.create_view("unlinked", sql_file(__package__, "unlinked"))


def add_shares(engine: Duck, shares: Iterable[Share], table: str = "shares") -> None:
    engine.load_rows("added_shares", _COLUMNS, ((*share, order) for order, share in enumerate(shares)))
    engine.execute(f"insert into {table} by name from added_shares; drop table added_shares")


def divide(
    whole: Share, placements: Sequence[str], fees: Mapping[str, Decimal | None], before_tax: Decimal
) -> Iterator[Share]:
    """Divide one sum among placements by their fees. `before_tax` is what they were invoiced for together."""
    weights = _weights([fees.get(placement) for placement in placements], before_tax)
    untaxed = None if whole.amount is None else whole.amount - (whole.tax or ZERO)
    parts = [
        [None] * len(weights) if sum_ is None else split(sum_, weights) for sum_ in (untaxed, whole.tax, whole.value)
    ]
    for placement, amount, tax, value in zip(placements, *parts, strict=True):
        with_tax = None if amount is None else amount + (tax or ZERO)
        yield whole._replace(placement=placement, amount=with_tax, tax=tax, value=value, is_divided=True)


def _weights(fees: Sequence[Decimal | None], before_tax: Decimal) -> list[Decimal]:
    """Each placement's fee. Those with none share what the others leave of the sum, or else count as average."""
    known = [to_cents(fee) for fee in fees if fee is not None]
    if len(known) == len(fees):
        return known
    rest = abs(before_tax) - total(known)
    usual = rest / (len(fees) - len(known)) if rest > 0 or not known else total(known) / len(known)
    return [to_cents(usual if fee is None else fee) for fee in fees]
