"""A processor's own words for its kinds of row, and what each means here. The setting `types` adds to them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from tieout.engines.sql import literal, literals, lookup
from tieout.errors import InputError, Problem, shown
from tieout.model.cash_kinds import (
    CONVERSION,
    FAILED_PAYOUT,
    FEE,
    PAYOUT,
    PURCHASE,
    RESERVE,
    TRANSFER,
    UNKNOWN,
    WITHHELD_TAX,
)
from tieout.model.kinds import CHARGEBACK, PAYMENT, REFUND
from tieout.settings import SourceSettings
from tieout.sources.intake import Intake

Patterns = Sequence[tuple[str, str]]
"""Each meaning, with a pattern for the whole of a type's plain words. The first that fits wins."""

_IN_SETTINGS = {
    "sale": PAYMENT.name, "payment": PAYMENT.name, "refund": REFUND.name, "chargeback": CHARGEBACK.name,
    "fee": FEE.name, "reserve": RESERVE.name, "hold": RESERVE.name, "conversion": CONVERSION.name,
    "purchase": PURCHASE.name, "transfer": TRANSFER.name, "payout": PAYOUT.name, "failed payout": FAILED_PAYOUT.name,
    "withheld tax": WITHHELD_TAX.name,
}  # fmt: skip


def meaning_of(type_: str, rows: str, patterns: Patterns, settings: SourceSettings, intake: Intake) -> str:
    """SQL for what `type_`, which is SQL over `rows`, means. Python reads each spelling once."""
    given = given_meanings(rows, patterns, settings, intake)
    meanings = {}
    for (spelling,) in intake.engine.rows(f"select distinct {type_} from {rows} where {type_} is not null"):
        words = plain_words(spelling)
        meanings[spelling] = given.get(words) or _by_pattern(words, patterns) or UNKNOWN.name
    return lookup(f"cast({type_} as varchar)", meanings, literal(UNKNOWN.name))


def given_meanings(rows: str, patterns: Patterns, settings: SourceSettings, intake: Intake) -> dict[str, str]:
    """The setting may give one of our words, or a type of the processor's that is known."""
    meanings = {}
    for theirs, ours in settings.types.items():
        words = plain_words(ours)
        meaning = _IN_SETTINGS.get(words.removesuffix("s")) or _by_pattern(words, patterns)
        if not meaning:
            (file,) = intake.engine.one_row(f"select min(file) from {rows}")
            found = f"its setting types gives {shown(theirs)} the unknown kind {shown(ours)}"
            raise InputError(Problem(file or "tieout.toml", found, f"Known: {', '.join(_IN_SETTINGS)}."))
        meanings[plain_words(theirs)] = meaning
    return meanings


def refuse_unknown_payout_statuses(rows: str, known: Sequence[str], intake: Intake) -> None:
    intake.refuse(
        f"{rows} where cast(status as varchar) not in {literals(known)}",
        "status",
        lambda status: (f"{shown(status)} is not a status of a payout", f"Known: {', '.join(known)}."),
    )


@cache
def plain_words(text: str) -> str:
    """In lower case, with no accents, and with one space for any punctuation."""
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.sub(r"[\W_]+", " ", letters.casefold()).strip()


def _by_pattern(words: str, patterns: Patterns) -> str | None:
    return next((meaning for meaning, pattern in patterns if re.fullmatch(pattern, words)), None)
