"""What the steps of loading one table share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tieout.engines import Engine
from tieout.errors import Problem, Problems
from tieout.settings import TableSettings


@dataclass(frozen=True)
class Loading:
    engine: Engine
    settings: TableSettings
    problems: Problems = field(default_factory=Problems)
    warnings: list[str] = field(default_factory=list)

    def refuse(self, rows: str, values: str, column: str, describe: Callable[..., tuple[str, str]]) -> None:
        """Make a problem of each of `rows` (SQL after `from`). `describe` turns `values` into finding and remedy."""
        found: list[tuple[Any, ...]]
        found, more = self.engine.first_rows(f"select file, line, {values} from {rows} order by place")
        self.problems.add(
            (Problem(f"{file}:{line}", *describe(*cells), column) for file, line, *cells in found), more=more
        )
