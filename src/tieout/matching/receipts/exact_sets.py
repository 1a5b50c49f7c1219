"""A bounded search for the sets of amounts that add up to a receipt."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, islice
from typing import NamedTuple

from tieout.money import ZERO

MOST_STEPS = 30_000


class Sets(NamedTuple):
    found: list[tuple[int, ...]]  # Positions in the amounts. The search stops at the second, which makes a tie.
    is_whole: bool  # If it gave up, a set that it found may not be the only one.

    @property
    def only(self) -> tuple[int, ...] | None:
        return self.found[0] if self.is_whole and len(self.found) == 1 else None


def exact_sets(amounts: Sequence[Decimal], wanted: Decimal, sizes: range) -> Sets:
    """Find up to two sets of the amounts, each above zero, that add up to what is wanted."""
    if not sizes:
        return Sets([], is_whole=True)
    order = sorted(range(len(amounts)), key=amounts.__getitem__)
    search = _Search([amounts[at] for at in order])
    sets = (chosen for size in sizes if size <= len(amounts) for chosen in search.sets(0, size, wanted))
    found = [tuple(sorted(order[at] for at in chosen)) for chosen in islice(sets, 2)]
    return Sets(found, search.steps <= MOST_STEPS)


class _Search:
    def __init__(self, rising: Sequence[Decimal]) -> None:
        self._rising = rising
        self._sum_before = list(accumulate(rising, initial=ZERO))
        self.steps = 0

    def sets(self, start: int, size: int, wanted: Decimal) -> Iterator[tuple[int, ...]]:
        rising, sum_before = self._rising, self._sum_before
        if size == 1:
            for at in range(bisect_left(rising, wanted, start), bisect_right(rising, wanted, start)):
                yield (at,)
            return
        largest_others = sum_before[-1] - sum_before[-size]
        for at in range(bisect_left(rising, wanted - largest_others, start), len(rising) - size + 1):
            self.steps += 1
            if self.steps > MOST_STEPS or sum_before[at + size] - sum_before[at] > wanted:
                return
            for others in self.sets(at + 1, size - 1, wanted - rising[at]):
                yield at, *others
