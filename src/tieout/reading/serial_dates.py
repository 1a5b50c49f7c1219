"""Excel's numbers for days, which a column of dates shows when it has lost its format."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from tieout.reading.workbook import NumberOf1904

# From 1982 to 2064. No 20241001 and no Unix time has five digits.
_SERIAL = re.compile("([345][0-9]{4})(?:[.,]([0-9]{1,20}))?")
_SECONDS_IN_A_DAY = 86_400


def serial_spelt_out(cell: str) -> str:
    """`45566` as `2024-10-01`, and `45566.5` as `2024-10-01T12:00:00`. Any other text stays as it is.

    An amount can look the same, so this is only for a column that is known to hold dates.
    """
    serial = _SERIAL.fullmatch(cell)
    if not serial:
        return cell
    day_zero = date(1904, 1, 1) if isinstance(cell, NumberOf1904) else date(1899, 12, 30)
    seconds = min(round(Decimal(f"0.{serial[2] or 0}") * _SECONDS_IN_A_DAY), _SECONDS_IN_A_DAY - 1)
    moment = datetime.combine(day_zero, time()) + timedelta(days=int(serial[1]), seconds=seconds)
    return moment.isoformat() if seconds else moment.date().isoformat()
