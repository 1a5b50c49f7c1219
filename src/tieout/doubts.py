"""A doubt about a file: a warning that money may be missing from it, or may have been read wrongly."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple


class Stake(NamedTuple):
    """Some of the money that is in doubt, with the first and last day on which it can fall."""

    first: date
    last: date
    amount: Decimal | None = None  # Without its sign, so that two stakes never cancel.
    currency: str | None = None
    at: str | None = None


@dataclass(frozen=True)
class Doubt:
    """In a close it is an exception. Its key comes from its code and facts, so its text is free to change."""

    code: str
    text: str
    facts: dict[str, Any]  # Values that JSON can hold, since an import keeps its doubts in its manifest.
    stakes: tuple[Stake, ...] = ()  # With none, it is about all the rows of the files that its facts name.
    is_of_money: bool = True  # Otherwise it is only a note in a close.

    def about(self, stakes: Iterable[Stake]) -> "Doubt":
        return replace(self, stakes=tuple(stakes))

    def as_note(self) -> "Doubt":
        return replace(self, is_of_money=False)


def doubt(code: str, text: str, /, **facts: Any) -> Doubt:
    return Doubt(code, text, facts)
