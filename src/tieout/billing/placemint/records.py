"""What Placemint sends, typed. Extra fields are ignored."""

from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, Struct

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


class ListPage(Struct, Generic[Record]):
    data: list[Record]
    total: Count
    limit: Count | None = None
    offset: Count | None = None
