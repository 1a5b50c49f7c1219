"""The time zones of Arrow's timestamps. DuckDB and Spark give only the moment, but its day depends on the zone.

Arrow's own library is not needed for so little: a schema is read as Arrow's specification lays it out.
"""

import base64
import ctypes
import re
import struct
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from tieout.engines.sql import literal, offset_text
from tieout.errors import shown

SCHEMA_KEY = "ARROW:schema"
"""Under this key, pandas, Polars and Arrow keep the schema in a Parquet file."""

_UTC = ("", "UTC", "Etc/UTC", "+00:00", "Z")
_OFFSET = re.compile("([+-])([0-9]{2}):?([0-9]{2})")
_TIMESTAMP = 10  # Among the types of Schema.fbs.


def zones_in_file(encoded_schema: str | bytes) -> dict[str, str]:
    """By column, the zones other than UTC. The schema is a FlatBuffer in base64, and damage raises `ValueError`."""
    data = base64.b64decode(encoded_schema)
    data = data[8:] if data.startswith(b"\xff" * 4) else data[4:]

    def number(form: str, at: int) -> int:
        return int(struct.unpack_from(form, data, at)[0])

    def follow(at: int) -> int:
        return at + number("<I", at)

    def member(table: int, index: int) -> int:
        """Where a table has that member. 0 if it is left out."""
        members, entry = table - number("<i", table), 4 + 2 * index
        offset = number("<H", members + entry) if entry < number("<H", members) else 0
        return offset and table + offset

    def text(at: int) -> str:
        return data[follow(at) + 4 : follow(at) + 4 + number("<I", follow(at))].decode() if at else ""

    try:
        schema = follow(member(follow(0), 2))
        fields = follow(member(schema, 1))
        columns = [follow(fields + 4 + 4 * index) for index in range(number("<I", fields))]
        timestamps = [column for column in columns if number("<B", member(column, 2)) == _TIMESTAMP]
        zones = {text(member(column, 0)): text(member(follow(member(column, 3)), 1)) for column in timestamps}
    except struct.error as error:
        raise ValueError("its Arrow schema is damaged") from error
    return {name: _known(zone) for name, zone in zones.items() if zone not in _UTC}


def _known(zone: str) -> str:
    try:
        return zone if _OFFSET.fullmatch(zone) else ZoneInfo(zone).key
    except (KeyError, OSError):
        raise ValueError(f"the time zone {shown(zone)} is not known") from None


class _Schema(ctypes.Structure):
    """ArrowSchema, of Arrow's C data interface."""


_Schema._fields_ = [
    ("format", ctypes.c_char_p),
    ("name", ctypes.c_char_p),
    ("metadata", ctypes.c_void_p),
    ("flags", ctypes.c_int64),
    ("n_children", ctypes.c_int64),
    ("children", ctypes.POINTER(ctypes.POINTER(_Schema))),
    ("dictionary", ctypes.POINTER(_Schema)),
    ("release", ctypes.PYFUNCTYPE(None, ctypes.POINTER(_Schema))),
    ("private_data", ctypes.c_void_p),
]
_GetSchema = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(_Schema))
_GetPointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)


def zones_in_stream(capsule: object) -> Iterator[tuple[int, str]]:
    """The position and zone of each such column in what `__arrow_c_stream__` gave. The stream is not used up."""
    stream = _GetPointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"arrow_array_stream")
    schema, get_schema = _Schema(), ctypes.cast(stream, ctypes.POINTER(_GetSchema)).contents
    if get_schema(stream, schema):
        raise ValueError("its stream gives no schema")
    columns = [schema.children[position].contents for position in range(schema.n_children)]
    formats = [(column.dictionary.contents if column.dictionary else column).format.decode() for column in columns]
    schema.release(schema)
    for position, format_ in enumerate(formats):
        if (timestamp := re.fullmatch("ts[smun]:(.*)", format_)) and timestamp[1] not in _UTC:
            yield position, _known(timestamp[1])


def text_in_zone(moment: str, zone: str) -> str:
    """DuckDB's SQL for a moment as a clock in that zone shows it, such as 2024-11-01 00:30:00+01:00."""
    in_utc, local = f"timezone('UTC', {moment})", f"timezone({literal(zone)}, {moment})"
    if fixed := _OFFSET.fullmatch(zone):
        local = f"{in_utc} {fixed[1]} to_minutes({int(fixed[2]) * 60 + int(fixed[3])})"
    minutes = f"date_sub('minute', {in_utc}, {local})"
    return f"strftime({local}, '%Y-%m-%d %H:%M:%S') || {offset_text(minutes)}"
