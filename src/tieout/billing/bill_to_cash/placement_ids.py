"""The placements that a piece of text names."""

import re
from collections.abc import Iterable
from decimal import Decimal

from tieout.engines.duck import Duck
from tieout.engines.sql import literal

# An id in Placemint's form is a placement's even when the book lacks it, as it does a retired one.
_USUAL_ID = re.compile(r"(?<![a-z0-9])plc_[0-9]+(?![a-z0-9])", re.IGNORECASE)
_AS_TYPED = "^plc[_-]?0*([0-9]+)$"  # People drop its zeros, or its mark.
_WORD = re.compile(r"(?i)(placements?\W+)?(\w+(?:-\w+)*)")


class PlacementIds:
    """Knows the ids and the fees of the placements that any of the given texts may name."""

    def __init__(self, engine: Duck, texts: Iterable[str]) -> None:
        engine.load_rows("words", {"word": "varchar"}, ([_plain(word)] for text in texts for word in _words(text)))
        plain = f"regexp_replace(lower(placement_id), {literal(_AS_TYPED)}, 'plc_\\1')"
        query = f"select placement_id, fee_amount from book semi join words on {plain} = word order by all"
        self.fees: dict[str, Decimal | None] = {id: fee and Decimal(fee) for id, fee in engine.rows(query)}
        self._by_plain_form = {_plain(id): id for id in self.fees}
        engine.execute("drop table words")

    def named_in(self, text: str) -> list[str]:
        """The placements that a text names, each once and in its order."""
        if whole := self.on_book(text.strip()):
            return [whole]
        found = [self.on_book(word) or (_USUAL_ID.fullmatch(word) and word.lower()) for word in _words(text)]
        ids = list(dict.fromkeys(id for id in found if id))
        # Where the book has plc_1-b, that is not plc_1 too.
        return [id for id in ids if not any(other.lower().startswith(f"{id}-") for other in ids)]

    def on_book(self, word: str) -> str | None:
        return word if word in self.fees else self._by_plain_form.get(_plain(word))


def may_name_a_placement(text: str) -> bool:
    return bool(re.search("plc[_-]?[0-9]", text, re.IGNORECASE))


def _plain(word: str) -> str:
    return re.sub(_AS_TYPED, r"plc_\1", word.lower())


def _words(text: str) -> list[str]:
    """A text's words that may be ids. A plain word or number is one only alone, or after "placement"."""
    words = [text.strip()] if 0 < len(text) <= 100 else []
    for is_announced, word in _WORD.findall(text):
        if is_announced or (re.search("[0-9]", word) and re.search("[A-Za-z]", word)):
            words += dict.fromkeys([word, *_USUAL_ID.findall(word)])
    return words
