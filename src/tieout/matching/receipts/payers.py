"""Which customers a payer may be: by its name as banks cut it, or by what it was seen to pay before."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from tieout.matching.parties import Parties
from tieout.matching.receipts.words import COMMON, LEGAL_ENDINGS, Word, words_of
from tieout.model.links import Receipt

_SHORTEST_CUT = 10  # Letters. A shorter start of a name is too many firms'.
_BACS_CUT = 17  # Characters. Bacs keeps 18, of which the last may be a space.
_SHORTEST_LEARNT = 4
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


class Payer(NamedTuple):
    """All that a line says of who paid."""

    named: frozenset[str]  # The customers whose name it has.
    other_name: str  # Where it has none of theirs. So a customer that once paid for another is not taken for it.
    account: str


class Payers:
    def __init__(self, parties: Parties) -> None:
        self._whole: dict[str, set[str]] = defaultdict(set)
        spellings = set()
        for name in parties.payer_names:
            for words in _spellings(name):
                for length in range(_without_legal_ending(words), len(words) + 1):
                    self._whole["".join(words[:length])].add(parties.called(name))
                spellings.add(("".join(words), " ".join(words), parties.called(name)))
        self._spellings = sorted(spellings)
        self._initials = {joined[0] for joined, _, _ in spellings}
        self._by_account: dict[str, set[str]] = defaultdict(set)
        self._by_other_name: dict[str, set[str]] = defaultdict(set)

    def of(self, receipt: Receipt) -> Payer:
        """Who a line says paid. Its text is searched for customers only if its payer is none of them."""
        named = self._named_in(receipt.payer) or self._named_in(f"{receipt.text}  {receipt.reference}")
        return Payer(frozenset(named), "" if named else _payer_name(receipt), _account(receipt))

    def learn(self, payer: Payer, customer: str) -> None:
        if payer.account:
            self._by_account[payer.account].add(customer)
        if len(payer.other_name) >= _SHORTEST_LEARNT:
            self._by_other_name[payer.other_name].add(customer)

    def customers_of(self, payer: Payer) -> frozenset[str]:
        """The customers for whom it is known to pay."""
        return payer.named.union(self._by_account.get(payer.account, ()), self._by_other_name.get(payer.other_name, ()))

    def _named_in(self, text: str) -> set[str]:
        words = _name_words(text)
        found: set[str] = set()
        start = 0
        while start < len(words):
            start, customers = self._longest_name(words, start)
            found |= customers
        return found

    def _longest_name(self, words: Sequence[Word], start: int) -> tuple[int, set[str]]:
        """Where the longest name from `start` ends, and whose it is."""
        best: tuple[int, set[str]] = start + 1, set()
        letters = ""
        if words[start].text[0] not in self._initials:
            return best
        for end in range(start + 1, len(words) + 1):
            letters += words[end - 1].text
            if not next(self._starting_with(letters), None):
                break
            is_last = end == len(words) or _starts_something_else(words[end])
            is_first = start == 0 or _starts_something_else(words[start]) or _ends_something_else(words[start - 1])
            customers = set()
            # One word is a name only where it stands alone: Apple is not Apple Tree Nursery.
            if end - start > 1 or (is_first and is_last and letters not in COMMON):
                customers |= self._whole.get(letters, set())
            if len(letters) >= _SHORTEST_CUT:
                is_field_full = len(letters) + end - start - 1 >= _BACS_CUT
                for spaced, customer in self._starting_with(letters):
                    if is_last or is_field_full or _stops_inside_a_word(spaced, len(letters)):
                        customers.add(customer)
            if customers:
                best = end, customers
        return best

    def _starting_with(self, letters: str) -> Iterator[tuple[str, str]]:
        for at in range(bisect_left(self._spellings, (letters,)), len(self._spellings)):
            joined, spaced, customer = self._spellings[at]
            if not joined.startswith(letters):
                return
            yield spaced, customer


def _payer_name(receipt: Receipt) -> str:
    """The payer, or else the words of the text that stand where a bank puts one. It may be empty."""
    words = _name_words(receipt.payer or receipt.text)
    if not receipt.payer:
        words = list(dropwhile(_ends_something_else, words))
        words = words[:1] + list(takewhile(lambda word: not _starts_something_else(word), words[1:]))
    return "" if all(map(_ends_something_else, words)) else " ".join(word.text for word in words)


def _account(receipt: Receipt) -> str:
    """The payer's account, if any. Banks write NOTPROVIDED, or zeros, where they have none."""
    account = "".join(word.text for word in words_of(receipt.payer_account))
    return account if any(digit in account for digit in "123456789") else ""


def _name_words(text: str) -> list[Word]:
    return [word for word in words_of(text) if word.text not in ("the", "and", "und")]


def _spellings(name: str) -> set[tuple[str, ...]]:
    """A name's words as banks write them: Müller as MULLER or MUELLER, and Ltd and Limited for each other."""
    found = {
        tuple(word.text for word in _name_words(spelling)) for spelling in (name, name.casefold().translate(_UMLAUTS))
    }
    for one, other in ("ltd", "limited"), ("limited", "ltd"):
        found |= {(*words[:-1], other) for words in found if words[-1:] == (one,)}
    return found - {()}


def _without_legal_ending(words: Sequence[str]) -> int:
    """How many words are left. An ending may be spelt out, as B.V. is."""
    for count in range(1, len(words)):
        ending = words[count:]
        if all(word in LEGAL_ENDINGS for word in ending) or "".join(ending) in LEGAL_ENDINGS:
            return count
    return len(words)


def _stops_inside_a_word(spaced: str, letters: int) -> bool:
    for word in spaced.split():
        letters -= len(word)
        if letters <= 0:
            break
    return letters < 0


def _starts_something_else(word: Word) -> bool:
    is_new_field = "  " in word.gap or any(mark in word.gap for mark in ",;:/|*\t\n") or " - " in word.gap
    return is_new_field or _ends_something_else(word) or word.text in LEGAL_ENDINGS


def _ends_something_else(word: Word) -> bool:
    return word.is_digits or word.text in COMMON
