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
        owners = self._sole_owners()
        self._leads_to = owners | self._leads_to
        self.merged_by_name: dict[str, list[str]] = {}
        """The ids of our own table that a decision on their name made one with another customer, by that name."""
        for name in same_customer:
            if owner := owners.get(self._start(name)):
                self._merge_owner(name, owner)
        self._known: dict[str, Party] = {}

        invoiced = list(dict.fromkeys([*(invoice.customer for invoice in reversed(invoices)), *paid_in_advance]))
        self._debtors = set(map(self.called, invoiced))
        own_names = [row.name for row in self.own_customers if row.name and self.called(row.name) in self._debtors]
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

    def decided_ids(self) -> dict[str, str]:
        """For each id that a decision makes an alias, the id under which its customer stands."""
        merged = (id_ for ids in self.merged_by_name.values() for id_ in ids)
        of_own = {id_: self.own_id(id_) for id_ in (*self.same_customer.values(), *merged)}
        aliases = {id_: own_id for id_, own_id in of_own.items() if own_id and own_id != id_}
        return aliases | {other: self._id_of(right) for other, right in self.same_customer.items()}

    def _id_of(self, name_or_id: str) -> str:
        party = self.called(name_or_id)
        return self.own_id(name_or_id) or (self.names[party] if party in self._debtors else name_or_id)

    def _merge_owner(self, name: str, owner: Party) -> None:
        """A decision on a name holds for the customer of our own table who has it. Of the two, an own id stands."""
        key = name_key(name)
        decided, owner = end_of_chain(key, self._leads_to), end_of_chain(owner, self._leads_to)
        if decided == owner:
            return
        ids = [row.id for row in self.own_customers if row.name and name_key(row.name) == key]
        self.merged_by_name[name] = ids
        if decided.startswith(_OWN):
            self._leads_to |= {_OWN + id_: decided for id_ in ids if id_ not in self.same_customer}
        else:
            self._leads_to[decided] = owner

    def _start(self, name_or_id: str) -> Party:
        return _OWN + name_or_id if name_or_id in self._ids else name_key(name_or_id)

    def _sole_owners(self) -> dict[str, Party]:
        owners = defaultdict(set)
        for row in self.own_customers:
            if row.name:
                owners[name_key(row.name)].add(end_of_chain(_OWN + row.id, self._leads_to))
        return {key: min(parties) for key, parties in owners.items() if len(parties) == 1}
