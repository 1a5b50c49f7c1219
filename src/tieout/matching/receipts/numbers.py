"""Invoice numbers in a text, as payers write them: INV-1032, INV1032, inv 1032, 1032."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import groupby, pairwise
from typing import NamedTuple

from tieout.matching.receipts.words import COMMON, FOR_INVOICE, FOR_NUMBER, FOR_OTHER_NUMBERS, MONTHS, Word, words_of
from tieout.model.documents import Invoice

Key = tuple[str, ...]

SHORTEST_BARE_NUMBER = 3


class Clarity(IntEnum):
    FAINT = 1  # Digits inside something else, as in AB1032.
    BARE = 2  # Digits alone.
    CLEAR = 3  # With the number's own letters, or after a word for an invoice.


class Mention(NamedTuple):
    invoice: Invoice
    clarity: Clarity
    position: int  # Two invoices that share one are two readings of the same digits.


class InvoiceNumbers:
    def __init__(self, invoices: Iterable[Invoice], labels: frozenset[str] = FOR_INVOICE) -> None:
        """Digits after one of the `labels` are plainly one of these numbers."""
        self._labels = labels
        self._in_full: dict[Key, list[Invoice]] = defaultdict(list)
        self._by_digits: dict[Key, list[Invoice]] = defaultdict(list)
        for invoice in invoices:
            words = words_of(invoice.number)
            digits = [word for word in words if word.is_digits]
            if len(digits) < len(words):
                for key in {_key(words), _key(_run_together(words))}:
                    self._in_full[key].append(invoice)
            # In a series such as 2024-0017, the last part may be quoted alone.
            for key in {_key(digits), _key(_run_together(digits)), _key(digits[-1:])} - {()}:
                self._by_digits[key].append(invoice)
        self._most_words = max(map(len, [*self._in_full, *self._by_digits]), default=0)

    def mentioned_in(self, text: str, year: int) -> list[Mention]:
        """The invoices that a text quotes, in its order. `year` is the text's, and is not taken for a number."""
        words = words_of(text)
        found: dict[Invoice, Mention] = {}
        start, end_of_last_clear = 0, -1
        while start < len(words):
            end, invoices = self._longest(self._in_full, words, start)
            clarity: Clarity | None = Clarity.CLEAR
            if not invoices and words[start].is_digits:
                end, invoices = self._longest(self._by_digits, words, start)
                clarity = _clarity_of_digits(
                    words, start, end, year, self._labels, is_in_list=start == end_of_last_clear
                )
            for invoice in invoices:
                if clarity and (invoice not in found or found[invoice].clarity < clarity):
                    found[invoice] = Mention(invoice, clarity, start)
            if invoices and clarity is Clarity.CLEAR:
                end_of_last_clear = end
            start = end
        return list(found.values())

    def _longest(self, index: dict[Key, list[Invoice]], words: list[Word], start: int) -> tuple[int, list[Invoice]]:
        ahead = _key(words[start : start + self._most_words])
        for length in range(len(ahead), 0, -1):
            if invoices := index.get(ahead[:length]):
                return start + length, invoices
        return start + 1, []


def is_slip_for(typed: str, meant: str) -> bool:
    """Whether one character is wrong, or two neighbours have changed places."""
    if len(typed) != len(meant):
        return False
    wrong = [at for at, (one, other) in enumerate(zip(typed, meant, strict=True)) if one != other]
    return len(wrong) == 1 or (len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(typed) == sorted(meant))


def _key(words: Sequence[Word]) -> Key:
    """A number's words, without the zeros that pad it, which payers drop."""
    return tuple(word.text.lstrip("0") for word in words)


def _run_together(words: Sequence[Word]) -> Sequence[Word]:
    if all(one.is_digits != other.is_digits for one, other in pairwise(words)):
        return words
    runs = groupby(words, key=lambda word: word.is_digits)
    return [Word("", "".join(word.text for word in run)) for _, run in runs]


def _clarity_of_digits(
    words: Sequence[Word], start: int, end: int, year: int, labels: frozenset[str], *, is_in_list: bool
) -> Clarity | None:
    """How clearly digits are an invoice's. None for an order number, a year, or a part of a date or an amount."""
    before = [word.text for word in words[max(start - 3, 0) : start] if word.text not in FOR_NUMBER]
    label = before[-1] if before else ""
    if label in labels:
        return Clarity.CLEAR
    digits = "".join(word.text for word in words[start:end])
    is_year = len(digits) == len(str(year)) and abs(int(digits) - year) <= 1
    # "Counter credit 1032" is a bank's wording, where "credit note 1032" is another document.
    is_other_number = label in FOR_OTHER_NUMBERS and label != "credit"
    if is_other_number or label in MONTHS or is_year or len(digits) < SHORTEST_BARE_NUMBER:
        return None
    neighbours = [(words[start].gap, words[start - 1])] if start else []
    neighbours += [(word.gap, word) for word in words[end : end + 1]]
    attached = [word for gap, word in neighbours if " " not in gap]
    if any(word.is_digits and len(word.text) < SHORTEST_BARE_NUMBER for word in attached):
        return None
    if is_in_list:
        return Clarity.CLEAR
    return Clarity.FAINT if any(not word.is_digits and word.text not in COMMON for word in attached) else Clarity.BARE
