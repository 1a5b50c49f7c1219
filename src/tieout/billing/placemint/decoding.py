"""A reply's bytes to records. A record of another shape is refused by name."""

import codecs
import re
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from tieout.errors import RunError, shown

Shape = TypeVar("Shape")

# Lax writers send NaN, Infinity and half of a surrogate pair. Strings are matched whole, so no NaN is seen inside one.
_BARE_NUMBER = re.compile(
    rb"""(?P<fee_key>"fee_amount"\s*:\s*)?(?P<number>NaN|-?Infinity) | "(?:[^"\\]++|\\.)*+"?""", re.VERBOSE
)
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f].. | (?P<half_pair>\\ud[89a-f]\w\w) | \\.", re.VERBOSE | re.IGNORECASE)


class GarbledError(Exception):
    """A reply that is not JSON at all: cut short, or a proxy's page. Asking again may help."""


def decoder(shape: type[Shape]) -> msgspec.json.Decoder[Shape]:
    return msgspec.json.Decoder(shape, float_hook=str)


def decode(body: bytes, shape: type[Shape], request: str) -> Shape:
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return decoder(shape).decode(body)
    try:
        body = _as_strict_json(body)
        msgspec.json.decode(body, type=msgspec.Raw)  # A wrong shape is reported only of a reply that is whole.
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise GarbledError from None
    try:
        return decoder(shape).decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        found = f"{error}{_record_at_fault(body, str(error))}"
    raise RunError(f"Placemint's reply to {request} has the wrong shape: {found}. Report it to Placemint.")


def _as_strict_json(body: bytes) -> bytes:
    """Drop a byte-order mark. What JSON lacks becomes a value that an extra field may hold, and none of ours."""
    is_utf16 = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    body = body.decode("utf-16" if is_utf16 else "utf-8-sig").encode()
    body = _ESCAPE.sub(lambda escape: b"\xff" if escape["half_pair"] else escape[0], body)
    return _BARE_NUMBER.sub(_stand_in, body)


def _stand_in(token: re.Match[bytes]) -> bytes:
    if token["fee_key"]:  # As text, so that the billing rules refuse it and name its placement.
        return b'%b"%b"' % (token["fee_key"], token["number"])
    return b"1e999" if token["number"] else token[0]


class _Identified(msgspec.Struct):
    id: Any


class _RawPage(msgspec.Struct):
    data: list[msgspec.Raw]


def _record_at_fault(body: bytes, complaint: str) -> str:
    index = complaint.partition("`$.data[")[2].partition("]")[0]
    try:
        record = decoder(_Identified).decode(decoder(_RawPage).decode(body).data[int(index)])
    except (msgspec.DecodeError, ValueError, IndexError, RecursionError):
        return ""
    return f", in record {shown(record.id)}"
