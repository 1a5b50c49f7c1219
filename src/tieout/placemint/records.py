"""What Placemint sends, typed. Extra fields are ignored; a record of another shape is refused by name."""

import json
from decimal import Decimal
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from tieout.errors import RunError, shown

Count = Annotated[int, Meta(ge=0, le=2**53)]
Stamp = str | int | float | None


class Placement(Struct, frozen=True, gc=False):
    id: Annotated[str, Meta(min_length=1)]
    is_deleted: bool  # No default: a guess here would bill.
    client_id: str | None = None
    candidate_name: str | None = None
    role_title: str | None = None
    stage: str | None = None
    fee_amount: Any = None  # A number with a fraction arrives as its own text, so it is never a float.
    updated_at: Stamp = None


class Account(Struct, gc=False):
    is_deleted: bool
    id: str | None = None
    client_id: str | None = None
    name: str | None = None
    industry: str | None = None
    status: str | None = None
    updated_at: Stamp = None

    def __post_init__(self) -> None:
        self.id, self.client_id = self.id or self.client_id, None
        if not self.id:
            raise ValueError("Object has neither `id` nor `client_id`")


Record = TypeVar("Record", Placement, Account)
Shape = TypeVar("Shape")


class Page(Struct, Generic[Record]):
    data: list[Record]
    total: Count
    limit: Count | None = None
    offset: Count | None = None


class GarbledError(Exception):
    """A reply that is not JSON at all: cut short, or a proxy's page. Asking again may help."""


def decoder(shape: type[Shape]) -> msgspec.json.Decoder[Shape]:
    return msgspec.json.Decoder(shape, float_hook=str)


def decode(body: bytes, shape: type[Shape], what: str) -> Shape:
    try:
        return decoder(shape).decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _decode_slowly(body, shape, what)


def _decode_slowly(body: bytes, shape: type[Shape], what: str) -> Shape:
    """The standard parser also takes a byte-order mark and a bare NaN, and lets us name the record at fault."""
    try:
        document = json.loads(body, parse_float=Decimal, parse_constant=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        raise GarbledError from None
    try:
        value = msgspec.convert(document, shape)
        msgspec.json.encode(value)
    except msgspec.ValidationError as error:
        found = f"{error}{_culprit(document, str(error))}"
    except UnicodeError:
        found = "its text is not valid Unicode"
    else:
        return value
    raise RunError(f"Placemint's reply to {what} has the wrong shape: {found}. Report it to Placemint.")


def _culprit(document: Any, complaint: str) -> str:
    index = complaint.partition("`$.data[")[2].partition("]")[0]
    record = document["data"][int(index)] if index else None
    return f", in record {shown(record['id'])}" if isinstance(record, dict) and "id" in record else ""
