"""Lists too long for memory, and JSON files that hold them, an item to a line."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from heapq import nlargest
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec

from tieout.money import ZERO
from tieout.reports.model import PAGE_ROWS

Item = TypeVar("Item")

_ENCODER = msgspec.json.Encoder(decimal_format="number")
_encode = _ENCODER.encode


class Listing(Generic[Item]):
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
                file.write(_ENCODER.encode_lines(batch))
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


def write_json(path: Path, document: object) -> None:
    with path.open("wb") as file:
        _write(file, document, b"\n")
        file.write(b"\n")


def _write(file: BinaryIO, value: Any, margin: bytes) -> None:
    inner = margin + b"  "
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict) and value:
        for index, (key, part) in enumerate(value.items()):
            file.write((b"," if index else b"{") + inner + _encode(key) + b": ")
            _write(file, part, inner)
        file.write(margin + b"}")
    elif isinstance(value, list) and value:
        file.write(b"[" + inner + (b"," + inner).join(map(_encode, value)) + margin + b"]")
    elif isinstance(value, Listing) and value.count:
        file.write(b"[" + inner)
        left = value.spool.stat().st_size - 1  # The last line takes no comma.
        with value.spool.open("rb") as spool:
            while chunk := spool.read(min(left, 2**18)):
                file.write(chunk.replace(b"\n", b"," + inner))
                left -= len(chunk)
        file.write(margin + b"]")
    else:
        file.write(_encode([] if isinstance(value, Listing) else value))
