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
from tieout.reports.model import PAGE_ROWS

Item = TypeVar("Item")


class SpooledList(EncodedItems, Generic[Item]):
    """Keeps every item on disk, and the largest by amount at hand for the page."""

    def __init__(
        self, path: Path, shape: type[Item], amount_of: Callable[[Item], Decimal | None] = lambda _: None
    ) -> None:
        self._path, self._shape, self._amount_of = path, shape, amount_of
        self.count = 0
        self.largest: list[Item] = []
        path.write_bytes(b"")

    def extend(self, items: Iterable[Item]) -> None:
        remaining = iter(items)
        with self._path.open("ab") as file:
            while batch := list(islice(remaining, 2000)):
                file.writelines(encode_lines(batch))
                self.count += len(batch)
                self.largest = nlargest(PAGE_ROWS, self.largest + self._contenders(batch), key=self._size)

    def _contenders(self, batch: list[Item]) -> list[Item]:
        """Those that may be among the largest. Most are not, and ranking them all is slow."""
        if len(self.largest) < PAGE_ROWS:
            return batch
        least = self._size(self.largest[-1])
        amounts = map(self._amount_of, batch)
        return [item for item, amount in zip(batch, amounts, strict=True) if amount and abs(amount) > least]

    def _size(self, item: Item) -> Decimal:
        return abs(self._amount_of(item) or ZERO)

    def __iter__(self) -> Iterator[Item]:
        with self._path.open("rb") as file:
            yield from map(msgspec.json.Decoder(self._shape, float_hook=Decimal).decode, file)

    def encoded_lines(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while block := file.read(2**18) + file.readline():
                yield block
