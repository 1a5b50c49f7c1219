"""One part of a table: a file or a sheet whose header has been found, and the record of how it is read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from tieout.doubts import Doubt
from tieout.errors import InputError, Problem, Problems
from tieout.reading.cells import CellTypes
from tieout.reading.dates import COMES_FIRST
from tieout.reading.habits import Habits
from tieout.reading.headers import Header, Line
from tieout.reading.partitions import FolderCell, FolderColumns, folder_columns
from tieout.reading.schema import DOWNLOAD
from tieout.settings import TableSettings, setting_advice, source_section

LINES_PER_FILE = 10**12
"""A row's `row_order` is its file's number times this, plus its line: one number that orders the rows of a table."""

HEAD_ROWS = 200


@dataclass(frozen=True)
class TableFile:
    """A file, or one sheet of it, that is to be read as a table or as a part of one."""

    name: str  # As messages and outputs show it.
    path: Path | None  # None: it is not on this machine.
    sheet: str | None = None
    foreign_sheets: tuple[str, ...] = ()  # Names that show a sheet to hold something else.
    folder_cells: tuple[FolderCell, ...] = ()  # What the names of its folders say of all its rows.
    settings_under: str = ""  # A download's section of tieout.toml, if that is not the one of its own name.

    @property
    def label(self) -> str:
        return f"{self.name}[{self.sheet}]" if self.sheet else self.name

    def section(self, table: str = DOWNLOAD) -> str:
        """The section of tieout.toml that says how to read it as that table."""
        return table if table != DOWNLOAD else self.settings_under or source_section(self.name)


@dataclass
class Reading:
    """How one file was read: all that was inferred, skipped or filled in."""

    file: str
    format: str
    table: str = ""
    encoding: str | None = None
    separator: str | None = None
    decimal_mark: str | None = None
    date_order: str | None = None
    header_line: int | None = None
    rows: int = 0
    columns: dict[str, str] = field(default_factory=dict)  # Our name, and the file's.
    ignored_columns: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)  # Rows, by the reason.
    defaulted: dict[str, int] = field(default_factory=dict)  # Cells, by column.

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


class Part(ABC):
    def __init__(self, reading: Reading, header: Header, observe_habits: Callable[[], Habits]) -> None:
        self.reading, self._observe_habits = reading, observe_habits
        self.own_header = header  # As it stands in the file. `header` has the folders' columns too.
        self.folders: dict[str, FolderColumns] = {}  # By file.
        self.section = header.schema.name  # Of tieout.toml.
        self.number = 0  # Its position among the parts of its table.
        self.title_rows: list[Line] = []  # Those above its header.
        self.total_rows: list[Line] = []  # The Total rows at its foot.
        self.doubts: list[Doubt] = []  # Complete as soon as the part is open.
        self.narrow_floats: Collection[int] = ()  # The positions of its columns of 32-bit floats.
        self._set_header(header)

    @cached_property
    def habits(self) -> Habits:
        """Observed late, since most parts are opened only to see whether their header fits."""
        return self._observe_habits()

    def add_folder_cells(self, file: str, cells: Sequence[FolderCell], settings: TableSettings) -> None:
        self.folders[file] = folder_columns(self.own_header, cells, settings)
        self._set_header(self.folders[file].header)

    def _set_header(self, header: Header) -> None:
        self.header, reading, used = header, self.reading, set(header.positions.values())
        reading.table, reading.header_line = header.schema.name, header.line or None
        reading.columns = {column: header.name_of(column) for column in header.positions}
        reading.ignored_columns = [name for position, name in enumerate(header.names) if name and position not in used]

    def advice(self, key: str, value: object, *or_else: tuple[str, object]) -> str:
        """The remedy for a problem that one of its settings decides."""
        return setting_advice(self.section, key, value, *or_else)

    def ask_for_decimal_mark(self) -> str:
        return f"Say which mark comes before the decimals. {self.advice('decimal', '.', ('decimal', ','))}"

    def ask_for_date_order(self, first: str, *others: str) -> str:
        meanings = " or ".join(f"the {COMES_FIRST[order]} ({order})" for order in (first, *others))
        advice = self.advice("date_order", first, *(("date_order", order) for order in others))
        return f"Say what comes first: {meanings}. {advice}"

    def refuse_narrow_floats(self, positions: Collection[int]) -> None:
        """Refuse to read 32-bit floats at those positions. Their six digits have lost the cents of 1,234,567.89."""
        found, remedy = "is float32, which loses digits", "Write it again from its source, as decimals or text."
        if titles := [self.header.names[position] for position in self.narrow_floats if position in positions]:
            raise InputError(*(Problem(self.reading.file, found, remedy, title) for title in titles))

    def shape(self) -> Hashable:
        """Parts of one shape are stored by one statement, however many they are."""
        names = tuple(self.header.names), len(self.own_header.names)
        return type(self), names, self.habits.row_width, tuple(self.habits.amounts.values())

    @classmethod
    @abstractmethod
    def store(cls, parts: Sequence[Self], name: str, types: CellTypes, problems: Problems) -> list[str]:
        """Load parts of one shape into tables whose names start with `name`, and count each part's rows.

        Gives queries that between them have each row once: `part`, `file`, `line`, `row_order` and the typed cells.
        """

    def look_ahead(self, worker: Executor) -> None:  # noqa: B027
        """Start any search through its file that `store` will need."""

    def first_rows(self) -> list[list[str]]:
        """A sample of the rows under its own header, as text."""
        return []

    def has_quoted_point(self, amounts: set[str]) -> bool:
        """Whether any of these amounts stands in quotes in the file."""
        return False


def read_head(rows: Iterator[Line]) -> tuple[list[Line], InputError | None]:
    """The first rows, as far as they can be read. A fault among them is met again when all rows are read."""
    head: list[Line] = []
    try:
        head.extend(islice(rows, HEAD_ROWS))
    except InputError as error:
        return head, error
    return head, None


def empty_file(name: str) -> InputError:
    return InputError(Problem(name, "is empty (zero bytes)", "Export it again. An empty table needs its header row."))


def not_parquet(name: str, why: object) -> InputError:
    return InputError(Problem(name, f"is not a readable Parquet file ({why})", "Export it again."))


def unreadable(name: str, error: OSError) -> InputError:
    remedy = "Check its path and permissions, and close it in other programs."
    return InputError(Problem(name, f"cannot be read ({error.strerror})", remedy))
