"""Which account of the book an invoice's customer is: by id, by alias, or by a name that only one account has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from tieout.billing.book.earlier_accounts import EarlierAccounts
from tieout.matching.parties import Parties, Party, end_of_chain, name_key, name_stem

_NONE: frozenset[str] = frozenset()


class Accounts:
    def __init__(
        self, on_book: Iterable[tuple[str, str | None]], earlier: EarlierAccounts, aliases: Mapping[str, str]
    ) -> None:
        """`on_book` has each account's id and name. `aliases` gives another id its canonical id."""
        self.earlier, self._aliases = earlier, aliases
        self._ids: set[str] = set()
        self._same: dict[str, str] = {}  # Accounts that a person says are one.
        self._parties = Parties([], {})
        self._decided: dict[Party, str] = {}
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

    def add_same_customers(self, parties: Parties) -> None:
        """Learn the names and ids that a person says are one customer. The accounts among them become one."""
        decided: dict[Party, str] = {}
        for other, right in parties.same_customer.items():
            for called in self.called(right), self.called(other):
                if len(called) == 1:
                    first = decided.setdefault(parties.called(other), min(called))
                    if self.canonical(first) not in called:
                        self._same[min(called)] = self.canonical(first)
        self._parties, self._decided = parties, decided

    def canonical(self, account: str) -> str:
        account = end_of_chain(account, self.earlier.merged)
        return end_of_chain(self._aliases.get(account, account), self._same)

    def called(self, customer: str | None, name: str | None = None) -> frozenset[str]:
        """The accounts that a customer is, or that share its name. An account that is on the book comes first."""
        if customer is None:
            return _NONE
        if (account := self.canonical(customer)) in self._ids:
            return frozenset([account])
        texts = [text for text in (account, name) if text]
        for party in map(self._parties.called, texts if self._decided else ()):
            if party in self._decided:
                return frozenset([self.canonical(self._decided[party])])
        for names in self._by_name, self._by_other_name:
            for key in map(name_key, texts):
                if key in names:
                    return frozenset(map(self.canonical, names[key]))
        return _NONE

    def resembling(self, customer: str | None, name: str | None = None) -> frozenset[str]:
        """The accounts that a customer may be: Alder may be Alder Ltd. That proves nothing, but is cause to wait."""
        # QuickBooks writes a sub-customer as Firm:Branch.
        texts = {text for given in (customer, name) if given for text in (given, given.partition(":")[0])}
        alike = (self._by_stem.get(name_stem(text), _NONE) for text in texts)
        return self.called(customer, name) or frozenset(map(self.canonical, _NONE.union(*alike)))

    def ever_had(self, placement: str, account: str | None) -> set[str]:
        """A placement's account, and any that it was moved from."""
        return {self.canonical(owner) for owner in (account, *self.earlier.owners.get(placement, ())) if owner}

    def _add(self, account: str, names: Iterable[str], by_name: dict[str, set[str]]) -> None:
        account = self.canonical(account)
        self._ids.add(account)
        for name in filter(name_key, names):
            by_name[name_key(name)].add(account)
            self._by_stem[name_stem(name)].add(account)
