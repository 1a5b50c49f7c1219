"""The header of a bank's table, and what each of its columns holds."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial

from tieout.doubts import Doubt
from tieout.errors import InputError, Location, Problem, shown
from tieout.reading.amounts import SYMBOLS
from tieout.reading.headers import MAX_COLUMNS, Line
from tieout.reading.local_parts import ParquetPart, StreamedPart
from tieout.reading.part import Reading, TableFile, read_head
from tieout.reading.schema import DOWNLOAD, Column, Schema
from tieout.reading.text import SEPARATORS, text_rows
from tieout.settings import SourceSettings, nearest, setting_advice
from tieout.sources.bank.table_words import CONTINENTAL, ENGLISH, OF_OTHER_TABLES, plain
from tieout.sources.intake import Intake

MONEY = ("amount", "debit", "credit", "balance", "fee")
WORDS = ("party", "payer", "payee", "text", "reference")
_SETTABLE = [role for role in ENGLISH if role != "some_account"]

_NAMES = {role: f"{ENGLISH[role]} {CONTINENTAL.get(role, '')}".split() for role in ENGLISH}
_NAMES["date"].sort(key=lambda name: bool(re.search("val|wert|rente|effective", name)))  # Value dates come last.
_ROLES = {plain(name): (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names)}
_CONTINENTAL = {plain(name) for role in ("date", *MONEY, "text") for name in CONTINENTAL.get(role, "").split()}
_CONTINENTAL -= {"label", "communication"}
_UNIT = re.compile(r"(?:\b(?:in|en) )?[(\[]?(\b[A-Z]{3}\b|\b(?i:euros?|eur|utc)\b|[A-Z]{0,2}[$€£¥])[)\]]?")
# Enough to find the sheet of a workbook.
_OUTLINE = Schema(
    DOWNLOAD,
    (
        Column("date", "text", " ".join(_NAMES["date"])),
        Column("text", "text", " ".join(name for role in WORDS for name in _NAMES[role])),
    ),
)


@dataclass
class Columns:
    line: int
    names: list[str]
    positions: dict[str, list[int]]  # For each role, the best first.
    symbol: str = ""  # The currency that a column of money names.
    rivals: list[str] = field(default_factory=list)  # Columns that could each be the amount.

    @property
    def lacks(self) -> tuple[str, ...]:
        has = self.positions.keys()
        needs = {"date": "date" in has, "text": has & set(WORDS), "amount": "amount" in has or self.has_two_sides}
        return tuple(name for name, is_met in needs.items() if not is_met)

    @property
    def has_two_sides(self) -> bool:
        return "debit" in self.positions and "credit" in self.positions

    @property
    def is_continental(self) -> bool:
        return any(plain(_without_unit(name)[0]) in _CONTINENTAL for name in self.names)

    @property
    def is_of_another_table(self) -> bool:
        return any(OF_OTHER_TABLES.fullmatch(plain(name)) for name in self.names)

    def cell(self, cells: list[str], role: str) -> str:
        position = self.positions[role][0] if role in self.positions else len(cells)
        return cells[position] if position < len(cells) else ""

    def cells(self, cells: list[str], *roles: str) -> list[str]:
        """The cells of those roles that are filled in, from left to right."""
        positions = sorted(position for role in roles for position in self.positions.get(role, ()))
        return [cells[position] for position in positions if position < len(cells) and cells[position]]

    def name_of(self, role: str) -> str:
        return self.names[self.positions[role][0]] if role in self.positions else ""


@dataclass
class Table:
    reading: Reading
    columns: Columns
    rows: Callable[[], Iterator[Line]]
    settings: SourceSettings
    section: str  # Of its settings.
    doubts: list[Doubt] = field(default_factory=list)

    def problem(self, line: int, found: str, remedy: str, role: str = "") -> Problem:
        return Problem.at(Location(self.reading.file, line), found, remedy, self.columns.name_of(role))

    def check_header(self) -> None:
        columns, given = self.columns, self.settings.columns
        if not any(columns.names):
            remedy = "Add a first row that names its columns, such as Date,Amount,Description,Balance."
            raise InputError(Problem(self.reading.file, "has no row that reads as a header", remedy))
        names = ", ".join(shown(name) for name in columns.names[:12] if name)
        faults = [
            (f"a bank's table has no {shown(role)}", nearest(role, _SETTABLE))
            for role in given
            if _role(role) not in _SETTABLE
        ]
        unfound = [role for role, name in given.items() if name and _role(role) not in columns.positions]
        for role in [] if faults else dict.fromkeys([*unfound, *columns.lacks]):
            advice = setting_advice(self.section, "columns", given | {role: "its name in the file"})
            faults.append((f"no column {shown(given.get(role) or role)} among {names}", advice))
        if columns.rivals:
            advice = setting_advice(self.section, "columns", given | {"amount": columns.rivals[0]})
            remedy = advice if len(set(columns.rivals)) > 1 else "Rename or remove one."
            faults.append((f"{' or '.join(map(shown, columns.rivals))} could be the amount", remedy))
        if len(columns.names) > MAX_COLUMNS:
            faults.append((f"more than {MAX_COLUMNS:,} columns", "Export only the columns needed."))
        if faults:
            raise InputError(*(self.problem(columns.line, *fault) for fault in faults))


def open_table(file: TableFile, intake: Intake, *, is_text: bool) -> Table:
    """The file under the row that is most like the header of a bank's table."""
    settings, section = intake.settings_of(file), file.section()
    if not is_text:
        part = intake.files.open_part(file, [_OUTLINE], settings)
        assert isinstance(part, StreamedPart | ParquetPart)
        reading = Reading(part.reading.file, part.reading.format)
        return Table(reading, _best_columns(part.rows(), settings), part.rows, settings, section, part.doubts)
    path, encoding = intake.files.as_utf8(file, section, settings)
    tables = []
    for separator in SEPARATORS:
        rows = partial(text_rows, path, file.name, separator)
        reading = Reading(file.name, "text", encoding=encoding, separator=separator)
        tables.append(Table(reading, _best_columns(rows(), settings), rows, settings, section))
    return max(tables, key=lambda table: _fit(table.columns))


def match_columns(line: int, names: list[str], settings: SourceSettings) -> Columns:
    given = {_role(role): plain(name) for role, name in settings.columns.items()}
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for position, name in enumerate(names):
        role, rank = _ROLES.get(plain(name)) or _ROLES.get(plain(_without_unit(name)[0]), ("", 0))
        chosen = [role for role, its_name in given.items() if its_name and its_name == plain(name)]
        if chosen or (role and role not in given):
            ranked[chosen[0] if chosen else role].append((0 if chosen else rank, position))
    _settle_doubtful_names(ranked, names, given)
    columns = Columns(line, names, {role: [at for _, at in sorted(found)] for role, found in ranked.items() if found})
    if columns.has_two_sides and "amount" not in given:
        columns.positions.pop("amount", None)
    elif "amount" in columns.positions:
        columns.positions = {role: at for role, at in columns.positions.items() if role not in ("debit", "credit")}
        best = [names[at] for rank, at in sorted(ranked["amount"]) if rank == min(ranked["amount"])[0]]
        columns.rivals = best if len(best) > 1 else []
    columns.symbol = next(filter(None, (_without_unit(columns.name_of(role))[1] for role in MONEY)), "")
    return columns


def _settle_doubtful_names(ranked: dict[str, list[tuple[int, int]]], names: list[str], given: dict[str, str]) -> None:
    # Valuta is a currency in Dutch, and the value date in German.
    has_german_date = any(plain(names[at]).startswith("buchung") for _, at in ranked["date"])
    is_german = has_german_date or any(
        plain(name).startswith(("betrag", "umsatz", "soll", "gutschrift")) for name in names
    )
    if is_german and "currency" not in given:
        ranked["currency"] = [(rank, at) for rank, at in ranked["currency"] if plain(names[at]) != "valuta"]
    # A payee is the other party of every line, unless there is a payer too.
    if ranked["payer"] and "party" not in given:
        ranked["payee"] += [(rank, at) for rank, at in ranked["party"] if plain(names[at]) == "payee"]
        ranked["party"] = [column for column in ranked["party"] if column not in ranked["payee"]]


def _role(name: str) -> str:
    return "text" if name == "description" else name


@lru_cache(maxsize=4096)
def _without_unit(name: str) -> tuple[str, str]:
    """Split a header from its unit: `Deposits (SGD)` is `Deposits` and `SGD`."""
    for unit in _UNIT.finditer(name[:100]):
        symbol = "EUR" if unit[1].upper().startswith("EURO") else unit[1].upper()
        if symbol in SYMBOLS or symbol == "UTC":
            return name[: unit.start()] + name[unit.end() :], symbol
    return name, ""


def _best_columns(rows: Iterator[Line], settings: SourceSettings) -> Columns:
    best = Columns(1, [], {})
    for line, cells in read_head(rows)[0]:
        best = max(best, match_columns(line, cells, settings), key=_fit)
        if not best.lacks:
            break
    return best


def _fit(columns: Columns) -> tuple[int, int]:
    return -len(columns.lacks), len(columns.positions)
