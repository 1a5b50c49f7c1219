"""JSON as every output has it: indented, a list's items one to a line, and each Decimal an exact number."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

_ENCODER = msgspec.json.Encoder(decimal_format="number")
_BATCH_ITEMS = 2000


class EncodedItems(ABC):
    """A list whose items are JSON already."""

    @abstractmethod
    def encoded_lines(self) -> Iterator[bytes]:
        """Blocks of whole lines, with an item on each."""


def write_json(path: Path, document: object) -> None:
    """Write a document. A list may be given as an iterator, so that millions of items are written as they come."""
    with path.open("wb") as file:
        file.writelines(json_pieces(document))


def to_json(document: object) -> bytes:
    return b"".join(json_pieces(document))


def json_pieces(document: object) -> Iterator[bytes]:
    """Encode a document in pieces, none of which ends within a character."""
    yield from _pieces(document, b"\n")
    yield b"\n"


def encode_lines(items: Iterable[object]) -> Iterator[bytes]:
    """Blocks of whole lines, with an item on each."""
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH_ITEMS)):
        yield _ENCODER.encode_lines(batch)


def _pieces(value: Any, margin: bytes) -> Iterator[bytes]:
    if isinstance(value, msgspec.Struct):
        value = {field.encode_name: getattr(value, field.name) for field in msgspec.structs.fields(value)}
    elif is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        yield from _object(value, margin)
    elif isinstance(value, EncodedItems):
        yield from _array(value.encoded_lines(), margin)
    elif isinstance(value, list | tuple | Iterator):
        yield from _array(encode_lines(value), margin)
    else:
        yield _ENCODER.encode(value)


def _object(members: dict[str, Any], margin: bytes) -> Iterator[bytes]:
    inner, before = margin + b"  ", b"{"
    for key, value in members.items():
        yield before + inner + _ENCODER.encode(key) + b": "
        yield from _pieces(value, inner)
        before = b","
    yield margin + b"}" if members else b"{}"


def _array(blocks: Iterator[bytes], margin: bytes) -> Iterator[bytes]:
    inner, before = margin + b"  ", b"["
    for block in blocks:
        yield before + inner + block.removesuffix(b"\n").replace(b"\n", b"," + inner)
        before = b","
    yield b"[]" if before == b"[" else margin + b"]"
