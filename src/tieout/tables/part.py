"""One part of a table: a file or a sheet whose header has been found, and the record of how it is read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Protocol

from tieout.engines.sql import literal
from tieout.errors import Problems
from tieout.tables.headers import Header, Line

LINES_PER_PART = 10**12
"""A row's `place` is its part's number times this, plus its line: one number that orders the rows of a table."""

HEAD_ROWS = 200


class Select(Protocol):
    def __call__(self, cells: str, padding: str, carried: str = "", *, is_compact: bool = False) -> str:
        """A query for the typed columns over the text `cells` c0, c1..., which may have that `padding`.

        `carried` columns pass through. A compact query is faster, and fails on an unfamiliar status or currency.
        """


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
    skipped: dict[str, int] = field(default_factory=dict)  # Rows, by kind.
    defaulted: dict[str, int] = field(default_factory=dict)  # Cells, by column.

    def skip(self, kind: str) -> None:
        self.skipped[kind] = self.skipped.get(kind, 0) + 1


class Part(ABC):
    def __init__(self, reading: Reading, header: Header, sample: list[list[str]]) -> None:
        self.reading = reading
        self.header = header
        self.sample = sample  # The first rows.
        self.totals: list[Line] = []  # The Total rows at its foot.
        self.assumed_point: str | None = None  # An amount whose point only the separator made a decimal mark.
        self.numbers: set[int] = set()  # The columns that the file itself types as numbers.

    @abstractmethod
    def store(self, name: str, number: int, select: Select, problems: Problems) -> None:
        """Make `name` hold the typed rows with their `file`, `line` and `place`, and count them in the reading."""

    def has_quoted_point(self, amounts: set[str]) -> bool:
        """Whether any of these amounts stands in quotes in the file."""
        return False


def trimmed(cell: str, padding: str) -> str:
    """SQL for a cell without its padding, and null when it is blank."""
    if not padding:
        return cell
    return f"nullif(trim({cell}{'' if padding == ' ' else ', ' + literal(padding)}), '')"


def as_text(cell: str, *, is_fractional: bool) -> str:
    """SQL for a Parquet cell as text. A whole number that was stored as a float or a decimal has no fraction."""
    text = f"cast({cell} as varchar)"
    return f"nullif(nullif(regexp_replace({text}, '[.]0+$', ''), 'nan'), 'NaN')" if is_fractional else text
