"""One identity for a customer, under all its ids and names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tieout.matching.receipts.words import LEGAL_ENDINGS, plain
from tieout.model.documents import Invoice

Party = str
"""Stands for one customer. It is only compared, and never shown."""

_SHORT_FORMS = {"and": "&", "limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
_SAYS_LITTLE = LEGAL_ENDINGS | {"the", "&", "group", "holdings", "partners", "uk"}
_OWN = "id:"  # No name's key starts so.


@lru_cache(2**14)
def name_key(name: str) -> str:
    """What two spellings of one name share: no case, spacing or punctuation, and Limited as Ltd.

    The legal ending stays, since Alder Ltd and Alder LLC are two companies.
    """
    text = re.sub("[.'’]", "", plain(name))
    return " ".join(_SHORT_FORMS.get(word, word) for word in re.findall(r"&|[^\s&!-/:-@\[-`{-~]+", text)) or text


def name_stem(name: str) -> str:
    """What names that resemble each other share: the key, less accents, endings and such words as Group."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return " ".join(word for word in name_key(bare).split() if word not in _SAYS_LITTLE) or name_key(name)


def end_of_chain(start: str, leads_to: Mapping[str, str]) -> str:
    """Follow one alias to the next. In a circle the least stands for all, wherever it is entered."""
    chain = [start]
    while (following := leads_to.get(chain[-1])) and following not in chain:
        chain.append(following)
    return min(chain[chain.index(following) :]) if following else chain[-1]


class OwnCustomer(NamedTuple):
    """A row of our own customers table."""

    id: str
    canonical_id: str | None = None
    name: str | None = None


class Parties:
    """Says which names and ids are one customer.

    They are if their keys are equal, if a person decided so, or if our own table has them for one customer and its
    aliases. A name that two of its customers share is neither's.
    """

    def __init__(
        self,
        invoices: Sequence[Invoice],
        same_customer: Mapping[str, str],
        own_customers: Iterable[OwnCustomer] = (),
        paid_in_advance: Iterable[str] = (),  # The names of customers that may have no invoice yet.
    ) -> None:
        """`invoices` are in order of date. `same_customer` gives a name or an id the one that it was decided to be."""
        self.same_customer, self.own_customers = same_customer, list(own_customers)
        self._ids = {id_ for row in self.own_customers for id_ in (row.id, row.canonical_id) if id_}
        aliases = [(row.id, row.canonical_id) for row in self.own_customers if row.canonical_id]
        steps = ((self._start(other), self._start(right)) for other, right in (*aliases, *same_customer.items()))
        self._leads_to = {other: right for other, right in steps if other != right}
        self._leads_to = self._sole_owners() | self._leads_to
        self._known: dict[str, Party] = {}

        invoiced = list(dict.fromkeys([*(invoice.customer for invoice in reversed(invoices)), *paid_in_advance]))
        debtors = set(map(self.called, invoiced))
        own_names = [row.name for row in self.own_customers if row.name and self.called(row.name) in debtors]
        self.payer_names = {*invoiced, *own_names, *same_customer}
        """All under which a customer with invoices may pay."""
        # A decision may overrule a name, or only one spelling of it.
        keys, spellings = set(map(name_key, same_customer)), set(map(plain, same_customer))
        best_first = [*invoiced, *own_names, *same_customer.values()]
        best_first.sort(key=lambda name: (name_key(name) in keys, plain(name) in spellings))
        self.names = {self.called(name): name for name in reversed(best_first)}
        """Each customer's name as its latest invoice writes it, unless a decision gave it another."""

    def of(self, invoice: Invoice) -> Party:
        return self.called(invoice.customer)

    def called(self, name_or_id: str) -> Party:
        if name_or_id not in self._known:
            self._known[name_or_id] = end_of_chain(self._start(name_or_id), self._leads_to)
        return self._known[name_or_id]

    def own_id(self, name_or_id: str) -> str | None:
        """The customer's canonical id, if our own table has it."""
        party = self.called(name_or_id)
        return party.removeprefix(_OWN) if party.startswith(_OWN) else None

    def _start(self, name_or_id: str) -> Party:
        return _OWN + name_or_id if name_or_id in self._ids else name_key(name_or_id)

    def _sole_owners(self) -> dict[str, Party]:
        owners = defaultdict(set)
        for row in self.own_customers:
            if row.name:
                owners[name_key(row.name)].add(end_of_chain(_OWN + row.id, self._leads_to))
        return {key: min(parties) for key, parties in owners.items() if len(parties) == 1}
