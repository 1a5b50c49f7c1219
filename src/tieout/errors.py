"""Expected failures. Each carries the exit code of its command, and none is shown with a traceback."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Self

MAX_SHOWN = 20


class TieoutError(Exception):
    """The base of every expected failure."""

    exit_code = 1


class RunError(TieoutError):
    """The run failed: the vendor, the disk, or a total that does not tie."""


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class PreviewRow(NamedTuple):
    """A row of a file as one reading has it, in words for a person."""

    line: int
    day: str
    money: str
    balance: str
    text: str


@dataclass(frozen=True)
class Choice:
    """One way to read a file that could be read in several."""

    meaning: str
    rows: tuple[PreviewRow, ...]
    section: str  # To be added to the end of tieout.toml.
    settings: Mapping[str, object] = field(compare=False)  # The keys of that section.

    def __str__(self) -> str:
        cells = [(f"line {row.line}", *row[1:]) for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        rows = ["  ".join(filter(None, map(str.ljust, row, widths))).rstrip() for row in cells]
        lines = [f"  If {self.meaning}:", *(f"    {line}".rstrip() for line in [*rows, "", *self.section.split("\n")])]
        return "\n".join(lines)


@dataclass(frozen=True)
class Problem:
    """One thing wrong with the input: where it is, what was found, and what to do."""

    where: str
    found: str
    remedy: str
    column: str = ""
    location: Location | None = field(default=None, repr=False, compare=False)  # If `where` is a line of a file.
    phrases: Sequence[str | Location] = field(default=(), repr=False, compare=False)  # What `found` is made of.
    choices: tuple[Choice, ...] = ()  # If it is a question.

    @classmethod
    def at(cls, location: Location, found: str | Sequence[str | Location], remedy: str, column: str = "") -> Self:
        """A problem at a line of a file. If what was found names other lines, it is given as phrases and locations."""
        phrases = (found,) if isinstance(found, str) else tuple(found)
        return cls(str(location), "".join(map(str, phrases)), remedy, column, location, phrases)

    def __str__(self) -> str:
        column = f"column {self.column}: " if self.column not in ("", self.where) else ""
        sentences = f"{self.where}: {column}{self.found}. {self.remedy}".replace("\n", "\\n")
        return "\n\n".join([sentences, *map(str, self.choices)]) + ("\n" if self.choices else "")


class InputError(TieoutError):
    """Wrong usage, settings or input. `problems` holds the first few, and `more` counts the rest."""

    exit_code = 2

    def __init__(self, *problems: Problem, more: int = 0) -> None:
        super().__init__(*problems)
        self.problems = problems[:MAX_SHOWN]
        self.more = more + len(problems[MAX_SHOWN:])

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems]
        if len(lines) == 1 and not self.more:
            return lines[0]
        rest = [f"... and {self.more:,} more"] if self.more else []
        return "\n  ".join([f"{len(lines) + self.more:,} problems", *lines, *rest])


class Problems:
    """Collects problems so that they are reported together."""

    def __init__(self) -> None:
        self._shown: list[Problem] = []
        self.count = 0

    def add(self, problems: Iterable[Problem], *, more: int = 0) -> None:
        for problem in problems:
            if problem in self._shown:
                continue
            self.count += 1
            if len(self._shown) < MAX_SHOWN:
                self._shown.append(problem)
        self.count += more

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error.problems, more=error.more)

    def raise_if_any(self) -> None:
        if self.count:
            raise InputError(*self._shown, more=self.count - len(self._shown))


def shown(value: object) -> str:
    """A value from outside as a message shows it: quoted, on one line, and short."""
    text = "" if value is None else str(value)
    return repr(text if len(text) <= 80 else text[:77] + "...")


@contextmanager
def disk_errors() -> Iterator[None]:
    """Turn the operating system's refusals into a RunError."""
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise RunError(f"{where}{error.strerror or error}. Check the folder's permissions and free space.") from error
