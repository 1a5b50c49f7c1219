"""Lists too long for memory."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from heapq import nlargest
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from tieout.json_writer import EncodedItems, encode_lines
from tieout.money import ZERO
from tieout.outputs.model import END_ROWS, PAGE_ROWS

Item = TypeVar("Item")
FigureOf = Callable[[Item], Decimal | None]


class _End(Generic[Item]):
    """The few items so far with the highest of a figure, or the lowest. Those that lack it come last."""

    def __init__(self, figure: FigureOf[Item], size: int, *, is_lowest: bool = False) -> None:
        self._figure, self._size, self._is_lowest = figure, size, is_lowest
        self.items: list[Item] = []

    def consider(self, batch: list[Item]) -> None:
        self.items = nlargest(self._size, self.items + self._contenders(batch), key=self.rank)

    def _contenders(self, batch: list[Item]) -> list[Item]:
        """Pick the items that may be among them, since ranking them all is slow."""
        if len(self.items) < self._size:
            return batch
        with_figures = [(amount, item) for item in batch if (amount := self._figure(item)) is not None]
        if (last := self._figure(self.items[-1])) is None:
            return [item for _, item in with_figures]
        if self._is_lowest:
            return [item for amount, item in with_figures if amount < last]
        return [item for amount, item in with_figures if amount > last]

    def rank(self, item: Item) -> tuple[bool, Decimal]:
        if (amount := self._figure(item)) is None:
            return False, ZERO
        return True, amount.copy_negate() if self._is_lowest else amount


class SpooledList(EncodedItems, Generic[Item]):
    """Keeps every item on disk, and at hand for the page the largest by `size_of`, with both ends of the `figures`."""

    def __init__(
        self,
        path: Path,
        shape: type[Item],
        size_of: FigureOf[Item] = lambda _: None,
        figures: Iterable[FigureOf[Item]] = (),
    ) -> None:
        self._path, self._shape = path, shape
        self._ends = [_End(size_of, PAGE_ROWS)]
        for figure in figures:
            self._ends += [] if figure is size_of else [_End(figure, END_ROWS)]
            self._ends.append(_End(figure, END_ROWS, is_lowest=True))
        self.count = 0
        path.write_bytes(b"")

    def extend(self, items: Iterable[Item]) -> None:
        remaining = iter(items)
        with self._path.open("ab") as file:
            while batch := list(islice(remaining, 2000)):
                file.writelines(encode_lines(batch))
                self.count += len(batch)
                for end in self._ends:
                    end.consider(batch)

    @property
    def largest(self) -> list[Item]:
        return self._ends[0].items

    def largest_and_ends(self) -> list[Item]:
        by_size = self._ends[0]
        others = {id(item): item for end in self._ends[1:] for item in end.items}
        for item in by_size.items:
            others.pop(id(item), None)
        return [*by_size.items, *sorted(others.values(), key=by_size.rank, reverse=True)]

    def __iter__(self) -> Iterator[Item]:
        with self._path.open("rb") as file:
            yield from map(msgspec.json.Decoder(self._shape, float_hook=Decimal).decode, file)

    def encoded_lines(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while block := file.read(2**18) + file.readline():
                yield block
