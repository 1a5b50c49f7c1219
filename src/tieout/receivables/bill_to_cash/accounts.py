"""Which account of the book an invoice's customer is: by id, by alias, or by a name that only one account has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from tieout.book.earlier_accounts import EarlierAccounts

_SHORT_FORMS = {"and": "&", "limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
_SAYS_LITTLE = {
    "the", "&", "ltd", "inc", "corp", "co", "plc", "llp", "llc", "lp", "gmbh", "ag", "bv", "nv", "sa", "sas", "sarl",
    "srl", "pty", "pte", "group", "holdings", "partners", "uk",
}  # fmt: skip
_NONE: frozenset[str] = frozenset()


class Accounts:
    def __init__(
        self, on_book: Iterable[tuple[str, str | None]], earlier: EarlierAccounts, aliases: Mapping[str, str]
    ) -> None:
        """`on_book` has each account's id and name. `aliases` gives another id its canonical id."""
        self.earlier, self._aliases = earlier, aliases
        self._ids: set[str] = set()
        self._same: dict[str, str] = {}  # Accounts that a person says are one.
        self._decided: dict[str, str] = {}  # By plain name.
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_other_name: dict[str, set[str]] = defaultdict(set)
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        for account, name in on_book:
            self._add(account, {name or "", *earlier.names.get(account, ())}, self._by_name)
        for account, names in earlier.names.items():
            self._add(account, names, self._by_other_name)

    def add_customers(self, customers: Iterable[tuple[str, str | None]]) -> None:
        """Learn what the customers table calls the accounts."""
        for customer, name in customers:
            if name and self.canonical(customer) in self._ids:
                self._add(customer, [name], self._by_other_name)

    def add_same_customers(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Each pair is two names or ids that a person says are one customer."""
        for other, own in pairs:
            known = [min(called) for called in (self.called(own), self.called(other)) if len(called) == 1]
            if len(set(known)) == 2:
                self._same = {key: known[0] if to == known[1] else to for key, to in self._same.items()}
                self._same[known[1]] = known[0]
            elif known:
                self._decided |= dict.fromkeys([plain_name(other), plain_name(own)], known[0])

    def canonical(self, account: str) -> str:
        seen = set()
        while account in self.earlier.merged and account not in seen:
            seen.add(account)
            account = self.earlier.merged[account]
        account = self._aliases.get(account, account)
        return self._same.get(account, account)

    def called(self, customer: str | None, name: str | None = None) -> frozenset[str]:
        """The accounts that a customer is, or that share its name. An account that is on the book comes first."""
        if customer is None:
            return _NONE
        if (account := self.canonical(customer)) in self._ids:
            return frozenset([account])
        texts = [plain_name(text) for text in (account, name) if text]
        for text in texts:
            if text in self._decided:
                return frozenset([self.canonical(self._decided[text])])
        for names in self._by_name, self._by_other_name:
            for text in texts:
                if text in names:
                    return frozenset(map(self.canonical, names[text]))
        return _NONE

    def resembling(self, customer: str | None, name: str | None = None) -> frozenset[str]:
        """The accounts that a customer may be: Alder may be Alder Ltd. That proves nothing, but is cause to wait."""
        texts = {text for each in (customer, name) if each for text in (each, each.partition(":")[0])}  # Firm:Branch
        alike = (self._by_stem.get(stem(text), _NONE) for text in texts)
        return self.called(customer, name) or frozenset(map(self.canonical, _NONE.union(*alike)))

    def ever_had(self, placement: str, account: str | None) -> set[str]:
        """A placement's account, and any that it was moved from."""
        return {self.canonical(each) for each in (account, *self.earlier.owners.get(placement, ())) if each}

    def _add(self, account: str, names: Iterable[str], by_name: dict[str, set[str]]) -> None:
        account = self.canonical(account)
        self._ids.add(account)
        for name in filter(plain_name, names):
            by_name[plain_name(name)].add(account)
            self._by_stem[stem(name)].add(account)


@lru_cache(2**14)
def plain_name(name: str) -> str:
    """Without letter case, spacing and punctuation, and with Limited as Ltd."""
    return " ".join(_words(name))


def stem(name: str) -> str:
    """Without accents and legal endings too."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join(word for word in _words(bare) if word not in _SAYS_LITTLE) or plain_name(name)


def _words(name: str) -> list[str]:
    text = re.sub("[.'’]", "", unicodedata.normalize("NFKC", name).casefold())
    return [_SHORT_FORMS.get(word, word) for word in re.findall(r"&|[^\s&!-/:-@\[-`{-~]+", text)]
