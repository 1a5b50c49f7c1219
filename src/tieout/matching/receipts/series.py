"""Invoice numbers read as a series: a remittance's short list of them, and one from outside the export."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import product

from tieout.matching.receipts.numbers import SHORTEST_BARE_NUMBER
from tieout.matching.receipts.words import FOR_INVOICE, FOR_NUMBER, FOR_OTHER_NUMBERS, MONTHS, Word, words_of
from tieout.model.documents import Invoice
from tieout.model.links import Receipt

Stem = tuple[str, ...]
"""The words before a number's last digits, which count the invoices."""

_MOST_DIGITS = 18
_LONGEST_RANGE = 100
_MOST_SINCE_THE_EXPORT = 100
_FOR_RANGE = {"to", "thru", "through", "bis"}
_JOINING = _FOR_RANGE | {"and", "und", "en", "et"}
_TWO_NUMBERS = re.compile(r"[0-9][^0-9]{1,9}[0-9]")


class Series:
    def __init__(self, invoices: Iterable[Invoice], start: date | None) -> None:
        self._by_count: dict[int, dict[Stem, Invoice]] = defaultdict(dict)
        self._first: dict[Stem, int] = {}  # The export is taken to have all from this one on.
        self._last: dict[Stem, tuple[int, date]] = {}
        latest_earlier: dict[Stem, int] = {}
        for invoice in invoices:
            words = words_of(invoice.number)
            if words and _is_count(words[-1]):
                stem, count = tuple(word.text for word in words[:-1]), int(words[-1].text)
                self._by_count[count][stem] = invoice
                self._last[stem] = max((count, invoice.issued), self._last.get(stem, (0, date.min)))
                if start and invoice.issued < start:
                    latest_earlier[stem] = max(count, latest_earlier.get(stem, count))
                else:
                    self._first[stem] = min(count, self._first.get(stem, count))
        self._first = latest_earlier | self._first

    def lists_in(self, receipt: Receipt) -> list[list[Invoice]]:
        """The ways to read INV-1016/17/18, INV-1099/00 or INV-1016 to 1018. Only the amount can say which holds."""
        if not _TWO_NUMBERS.search(receipt.words):
            return []
        words, readings = words_of(receipt.words), []
        for carries, spans in product((False, True), repeat=2):
            listed: list[Invoice] = []
            at = 0
            while at < len(words):
                stem = self._stem_at(words, at, receipt.day.year)
                run = [] if stem is None else list(self._run(stem, words, at, carries=carries, spans=spans))
                listed += [invoice for _, invoice in run]
                at = (run[-1][0] if run else at) + 1
            if len(listed := list(dict.fromkeys(listed))) > 1 and listed not in readings:
                readings.append(listed)
        return readings

    def lacking_in(self, receipt: Receipt) -> str | None:
        """A number that it plainly quotes, which the export lacks, and which comes before those that the export has."""
        for stem, count, number in self._not_exported(receipt):
            if self._first[stem] // 10 < count < self._first[stem]:
                return number
        return None

    def later_in(self, receipt: Receipt) -> str | None:
        """A number that it plainly quotes, and that could have been raised since the export's last."""
        for stem, count, number in self._not_exported(receipt):
            last, issued = self._last[stem]
            if last < count <= last + _MOST_SINCE_THE_EXPORT and issued <= receipt.day:
                return number
        return None

    def _not_exported(self, receipt: Receipt) -> Iterator[tuple[Stem, int, str]]:
        words = [word for word in words_of(receipt.words) if word.text not in FOR_NUMBER]
        for at, word in enumerate(words):
            if at and _is_count(word) and (count := int(word.text)) not in self._by_count:
                for stem in self._first:
                    if (stem and _follows(stem, words, at)) or words[at - 1].text in FOR_INVOICE:
                        yield stem, count, "-".join([*stem, word.text]).upper()

    def _stem_at(self, words: Sequence[Word], at: int, year: int) -> Stem | None:
        """Of the one invoice whose number ends with that word."""
        if not _is_count(words[at]) or not (stems := self._by_count.get(count := int(words[at].text))):
            return None
        if written := [stem for stem in stems if stem and _follows(stem, words, at)]:
            return max(written, key=len)
        label = words[at - 1].text if at else ""
        is_other = label in FOR_OTHER_NUMBERS or label in MONTHS or abs(count - year) <= 1
        is_enough = label in FOR_INVOICE or (len(words[at].text) >= SHORTEST_BARE_NUMBER and not is_other)
        return min(stems) if is_enough and len(stems) == 1 else None

    def _run(
        self, stem: Stem, words: Sequence[Word], start: int, *, carries: bool, spans: bool
    ) -> Iterator[tuple[int, Invoice]]:
        """The invoice at `start` and those that follow it, each with its place among the words."""
        count = int(words[start].text)
        yield start, (first := self._by_count[count][stem])
        for at, is_range in _continuing(words, start):
            unit = 10 ** len(words[at].text)
            following = count - count % unit + int(words[at].text)
            following += unit if carries and following <= count else 0
            if stem not in self._by_count.get(following, ()):
                return
            if spans and is_range and following - count <= _LONGEST_RANGE:
                between = (self._by_count.get(other, {}).get(stem) for other in range(count + 1, following))
                yield from ((at, invoice) for invoice in between if invoice and invoice.customer == first.customer)
            yield at, self._by_count[count := following][stem]


def _continuing(words: Sequence[Word], start: int) -> Iterator[tuple[int, bool]]:
    """The places of the digits that go on a list, and whether each may end a range. A date ends the list."""
    has_marks = False
    for at in range(start + 1, len(words)):
        word, before = words[at], words[at - 1].text
        if word.text in _JOINING:
            continue
        is_marked = bool(word.gap.strip()) or before in _JOINING
        is_day = not is_marked and any(following.text in MONTHS for following in words[at + 1 : at + 2])
        if not _is_count(word) or is_day or (has_marks and not is_marked):
            return
        has_marks = is_marked
        yield at, before in _FOR_RANGE or word.gap.strip() in ("-", "\u2013")


def _is_count(word: Word) -> bool:
    return word.is_digits and len(word.text) <= _MOST_DIGITS


def _follows(stem: Stem, words: Sequence[Word], at: int) -> bool:
    return tuple(word.text for word in words[max(at - len(stem), 0) : at]) == stem
