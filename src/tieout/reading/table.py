"""A table as it is being read: its parts, its name in the engine, and where its problems go."""

from collections.abc import Callable
from dataclasses import dataclass

from tieout.engines import Engine
from tieout.errors import Location, Problem, Problems
from tieout.reading.part import Part
from tieout.reading.schema import Schema
from tieout.settings import TableSettings

Fault = tuple[str, str]
"""What was found, and what to do about it."""


@dataclass(frozen=True)
class InputTable:
    engine: Engine
    name: str
    schema: Schema
    settings: TableSettings
    parts: list[Part]
    problems: Problems

    @property
    def row_count(self) -> int:
        return sum(part.reading.rows for part in self.parts)

    def refuse(self, rows: str, values: str, column: str, describe: Callable[..., Fault]) -> None:
        """Make a problem of each of `rows`, which is SQL after `from`. `describe` is given the row's `values`."""
        found, more = self.engine.first_rows(f"select part, file, line, {values} from {rows} order by row_order")
        problems = [
            Problem.at(Location(file, line), *describe(*cells), self.parts[part].header.name_of(column))
            for part, file, line, *cells in found
        ]
        self.problems.add(problems, more=more)
