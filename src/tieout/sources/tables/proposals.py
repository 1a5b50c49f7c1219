"""Which of a file's unused columns could be one that a table lacks. Both its name and its values must say so."""

from collections import Counter
from typing import NamedTuple

from tieout.currencies import CURRENCIES
from tieout.reading.amounts import read_amount
from tieout.reading.cells import status_word
from tieout.reading.dates import read_date
from tieout.reading.headers import Header
from tieout.reading.part import Part
from tieout.reading.schema import Column, Schema
from tieout.sources.file_names import words_of

_ID_WORDS = {"id", "ref", "reference", "number", "no", "nr", "key", "uuid"}
_WORDS_OF_TYPE = {
    "amount": {"amount", "amt", "value", "total", "gross", "sum", "betrag", "montant", "importe", "valor", "bedrag"},
    "rate": {"rate"},
    "status": {"status", "state", "outcome", "result"},
    "text": {"name"},
}
_WORDS_OF_NOUN = {
    "customer": {"customer", "cust", "client", "user", "buyer", "account"},
    "order": {"order", "purchase"},
    "payment": {"payment", "transaction", "txn", "charge", "paid"},
    "refund": {"refund", "refunded"},
    "chargeback": {"chargeback", "dispute", "disputed"},
}
_MOST_STATUSES = 12
_COUNTERS = {str(number) for number in range(25)}  # Instalments and sequence numbers stay this small.


class Proposal(NamedTuple):
    choice: str | None  # None: a person must choose.
    possible: list[str]  # The unused columns whose values could be it.


def propose_columns(part: Part) -> dict[Column, Proposal]:
    """A proposal for each missing column. No column of the file is chosen for two."""
    header, rows = part.header, part.first_rows()
    unused = {
        name: [row[position] for row in rows if position < len(row) and row[position]]
        for position, name in enumerate(part.own_header.names)
        if name and position not in header.positions.values()
    }
    possible, likely = {}, {}
    for column in header.missing:
        possible[column] = [name for name, values in unused.items() if _values_fit(column, header.schema, values)]
        likely[column] = [name for name in possible[column] if _is_likely(column, header, name, unused[name])]
    uses = Counter(name for names in likely.values() for name in names)
    return {
        column: Proposal(names[0] if len(names) == 1 and uses[names[0]] == 1 else None, possible[column])
        for column, names in likely.items()
    }


def _values_fit(column: Column, schema: Schema, values: list[str]) -> bool:
    if not values or _nearly_all([bool(read_date(value)) and not value.isdigit() for value in values]):
        return False
    is_number = _nearly_all([bool(read_amount(value).readings) for value in values])
    match column.type:
        case "amount" | "rate":
            return is_number
        case "currency":
            return _nearly_all([value.upper() in CURRENCIES for value in values])
        case "status":
            return not is_number and len(set(values)) <= _MOST_STATUSES
        case "id":
            has_fraction = is_number and not _nearly_all([value.isalnum() for value in values])
            return not has_fraction and (column != schema.key or len(set(values)) >= 0.9 * len(values))
    return not is_number


def _is_likely(column: Column, header: Header, name: str, values: list[str]) -> bool:
    schema = header.schema
    words, own_noun = set(words_of(name)), _WORDS_OF_NOUN.get(schema.name.removesuffix("s"), set())
    match column.type:
        case "currency":
            return True
        case "id":
            noun = _WORDS_OF_NOUN[column.name.removesuffix("_id")]
            # A bare `Reference` may be the key. If another id is missing too, it is as likely to be that.
            is_bare = words <= _ID_WORDS and schema.key in header.missing
            return bool(words) and words <= noun | _ID_WORDS and (bool(words & noun) or is_bare)
        case "status" if _nearly_all([status_word(value) in schema.statuses for value in values]):
            return True
        case "amount" if all(value in _COUNTERS for value in values):
            return False
    wanted = _WORDS_OF_TYPE[column.type]
    return bool(words & wanted) and words <= wanted | own_noun


def _nearly_all(answers: list[bool]) -> bool:
    """Whether nine in ten are true, so that a Total row or a slip does not decide."""
    return sum(answers) >= 0.9 * len(answers)
