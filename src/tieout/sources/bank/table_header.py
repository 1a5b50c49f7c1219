"""Where the header of a bank's table is, if it has one, and which columns it names."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tieout.reading.headers import Line, cell_at
from tieout.sources.bank.table_cells import dates_in, is_figure, without_unit
from tieout.sources.bank.table_words import CONTINENTAL, ENGLISH, OTHER_LANGUAGES, plain

Roles = dict[str, list[int]]
"""Where the columns of each role stand, the best first."""

NAMES = {role: f"{ENGLISH[role]} {CONTINENTAL.get(role, '')}".split() for role in ENGLISH}
NAMES["date"].sort(key=lambda name: bool(re.search("val|wert|rente|effective", name)))  # Value dates come last.
_ROLES = {
    plain(name): (role, rank)
    for role, names in NAMES.items()
    for rank, name in enumerate([*names, *OTHER_LANGUAGES.get(role, "").split()])
}


@dataclass(frozen=True)
class TableHeader:
    line: int  # With no header, that above the first row.
    names: list[str]  # All blank where there is none.
    lines: Sequence[Line]

    @cached_property
    def rows(self) -> list[list[str]]:
        """The first under it that have a date and a figure."""
        return [cells for line, cells in self.lines if line > self.line and _is_data(cells)]

    @property
    def top(self) -> int:
        """The table's first line: that of the header, or with none that of the first row."""
        return self.line if any(self.names) else self.line + 1

    @cached_property
    def columns(self) -> list[list[str]]:
        return columns_of(self.rows, len(self.names))

    @cached_property
    def kinds(self) -> list[str]:
        """What each column holds, which is the shape of a table with no header."""
        return list(map(_kind, self.columns))

    def may_hold(self, kinds: Sequence[str]) -> bool:
        """Whether its columns are of these kinds. In one download, those of amounts may be empty or whole numbers."""
        return len(kinds) == len(self.names) and all(
            kind == ours or ("date" not in (kind, ours) and all(map(is_figure, filter(None, column))))
            for kind, ours, column in zip(kinds, self.kinds, self.columns, strict=True)
        )

    def has(self, words: re.Pattern[str]) -> bool:
        """Whether a column that is in use has such a name."""
        in_use = (name for name, column in zip(self.names, self.columns, strict=True) if any(column))
        return any(words.search(plain(name)) for name in in_use)


def find_header(head: Sequence[Line], given: Mapping[str, str | int]) -> TableHeader | None:
    """The row that names a date and an amount, or else the fullest row of words above rows that have them."""
    for line, cells in head:
        if names_date_and_amount(named_roles(cells, given, by_position=False)):
            return TableHeader(line, cells, head)
    data = [(line, cells) for line, cells in head if _is_data(cells)]
    if not data:
        return None
    ((width, _),) = Counter(len(cells) for _, cells in data).most_common(1)
    data = [(line, cells) for line, cells in data if len(cells) >= width]
    least = max(3, sum(map(bool, data[len(data) // 2][1])) - 1)
    of_words = [
        (line, cells)
        for line, cells in head
        if line < data[-1][0] and sum(map(bool, cells)) >= least and not any(map(_is_date_or_figure, cells))
    ]
    line, names = max(of_words, key=lambda row: sum(map(bool, row[1])), default=(data[0][0] - 1, [""] * width))
    return TableHeader(line, names, data)


def named_roles(names: Sequence[str], given: Mapping[str, str | int], *, by_position: bool = True) -> Roles:
    """The columns that the settings name, and for the other roles those that have a usual header."""
    given = {"text" if role == "description" else role: name for role, name in given.items()}
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for position, name in enumerate(names):
        role, rank = _ROLES.get(plain(name)) or _ROLES.get(plain(without_unit(name)[0]), ("", 0))
        chosen = [
            its_role
            for its_role, its_name in given.items()
            if (its_name == position + 1 and by_position) or (its_name and plain(str(its_name)) == plain(name))
        ]
        if chosen or (role and role not in given):
            ranked[chosen[0] if chosen else role].append((0 if chosen else rank, position))
    roles = {role: [position for _, position in sorted(found)] for role, found in ranked.items()}
    # A payee is the other party of every line, unless there is a payer too.
    for position in list(roles.get("party", ())) if "payer" in roles and "party" not in given else ():
        if plain(names[position]) == "payee":
            roles["party"].remove(position)
            roles.setdefault("payee", []).append(position)
    return {role: found for role, found in roles.items() if found}


def positions_of(roles: Roles, *names: str) -> list[int]:
    return [position for name in names for position in roles.get(name, ())]


def names_date_and_amount(roles: Roles) -> bool:
    return "date" in roles and ("amount" in roles or {"debit", "credit"} <= roles.keys())


def is_named_in(language: Mapping[str, str], name: str, *roles: str) -> bool:
    return any(plain(without_unit(name)[0]) in map(plain, language.get(role, "").split()) for role in roles)


def columns_of(rows: Sequence[list[str]], width: int) -> list[list[str]]:
    return [[cell_at(cells, position) for cells in rows] for position in range(width)]


def _kind(column: list[str]) -> str:
    filled = [cell for cell in column if any(map(str.isalnum, cell))]
    if 2 * sum(map(bool, map(dates_in, filled))) > len(column):
        return "date"
    is_number = 4 * sum(map(is_figure, filled)) >= 3 * len(filled)
    return "amount" if is_number and not all(map(str.isalnum, filled)) else "other"


def _is_date_or_figure(cell: str) -> bool:
    return bool(dates_in(cell)) or is_figure(cell)


def _is_data(cells: list[str]) -> bool:
    return (
        len(cells) > 2 and any(map(dates_in, cells)) and any(is_figure(cell) and not dates_in(cell) for cell in cells)
    )
