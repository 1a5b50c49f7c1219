"""The key by which a decision names an exception: its kind, its period if it is a proof's, and a digest.

The digest is of what the exception is about and of its amount, and never of a file's name or a line. So a key survives
a new download, and changes when the amount does.
"""

import hashlib
import re
from collections.abc import Iterable
from decimal import Decimal

from tieout.money import EXACT

_FOUR_PLACES = Decimal("0.0001")

SEPARATOR = "\x1f"
"""Between the parts of an identity."""


def digest_sql(*identity: str, amount: str = "amount") -> str:
    """SQL for the digest, from SQL for its parts."""
    parts = ", ".join([*identity, f"cast({amount} as decimal(38, 4))", "currency"])
    return f"left(sha256(concat_ws(chr({ord(SEPARATOR)}), {parts})), 10)"


def digest_of(identity: Iterable[str], amount: Decimal | None, currency: str | None) -> str:
    """The same digest, from values."""
    size = None if amount is None else f"{EXACT.plus(EXACT.quantize(amount, _FOUR_PLACES)):f}"
    parts = [part for part in (*identity, size, currency) if part is not None]
    return hashlib.sha256(SEPARATOR.join(parts).encode()).hexdigest()[:10]


def digest_in(key: str) -> str:
    """A payout or a bank line has one digest, whichever kind of exception it is. Other text has none."""
    found = re.fullmatch(r"\S+-([0-9a-f]{10})", key.lower())
    return found[1] if found else ""
