"""The firm's own series of invoice numbers, as its latest invoices show it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

LATEST = 20
"""How many of the latest numbers say what the series is."""

_DIGITS = re.compile("[0-9]+")


class Series(NamedTuple):
    before: str
    first: str  # Digits, whose width the numbers keep.
    after: str

    def free_numbers(self, in_use: Iterable[str]) -> Iterator[str]:
        """The numbers after the highest in use. A gap is never filled: the package may know what was in it."""
        form = re.compile(f"{re.escape(self.before)}([0-9]{{1,30}}){re.escape(self.after)}", re.IGNORECASE)
        highest = max((int(found[1]) for found in map(form.fullmatch, in_use) if found), default=0)
        counters = count(max(highest + 1, int(self.first)))
        return (f"{self.before}{counter:0{len(self.first)}}{self.after}" for counter in counters)


FIRST_SERIES = Series("INV-", "0001", "")


def _series_of(number: str) -> Series | None:
    """A number's series. Its last digits count, unless they are a year after the counter, as in 017/2025."""
    runs = list(_DIGITS.finditer(number))
    if not runs or len(number) > 100:
        return None
    years = [run for run in runs if re.fullmatch("20[2-9][0-9]", run[0])]
    counter = runs[-2] if len(runs) > 1 and years == runs[-1:] else runs[-1]
    return Series(number[: counter.start()], counter[0], number[counter.end() :])


def usual_series(numbers: Sequence[str]) -> Series | None:
    """The latest series in the commonest form, so that an odd number starts none, and a new year's does."""
    latest_first = [series for series in map(_series_of, reversed(numbers[-LATEST:])) if series]
    forms = [
        (_DIGITS.sub("0", series.before.upper()), _DIGITS.sub("0", series.after.upper())) for series in latest_first
    ]
    for form, _ in Counter(forms).most_common(1):
        return latest_first[forms.index(form)]
    return None
