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


class Listing(EncodedItems, Generic[Item]):
    """Keeps every item on disk, and the largest by `size` at hand for the page."""

    def __init__(self, spool: Path, shape: type[Item], size: Callable[[Item], Decimal | None]) -> None:
        self.spool, self._shape, self._size = spool, shape, size
        self.count = 0
        self.largest: list[Item] = []
        spool.write_bytes(b"")

    def extend(self, items: Iterable[Item]) -> None:
        source, size = iter(items), self._size
        with self.spool.open("ab") as file:
            while batch := list(islice(source, 2000)):
                file.writelines(encode_lines(batch))
                self.count += len(batch)
                if len(self.largest) == PAGE_ROWS:
                    least = abs(size(self.largest[-1]) or ZERO)
                    batch = [
                        item
                        for item, value in zip(batch, map(size, batch), strict=True)
                        if value and abs(value) > least
                    ]
                self.largest = nlargest(PAGE_ROWS, self.largest + batch, key=lambda item: abs(size(item) or ZERO))

    def __iter__(self) -> Iterator[Item]:
        with self.spool.open("rb") as file:
            yield from map(msgspec.json.Decoder(self._shape, float_hook=Decimal).decode, file)

    def encoded_lines(self) -> Iterator[bytes]:
        with self.spool.open("rb") as file:
            while block := file.read(2**18) + file.readline():
                yield block
