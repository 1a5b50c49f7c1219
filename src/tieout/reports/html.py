"""A page as one HTML file that needs no network and stays small whatever it is given."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import escape

from tieout.money import ZERO
from tieout.reports.model import PAGE_ROWS, Cell, Page, Table, Waterfall, cell_text, is_number
from tieout.reports.text import printable
from tieout.version import __version__

_TABLE_BYTES = 350_000  # A dozen full tables stay under 5 MB.
_CELL_CHARACTERS = 400


@dataclass(frozen=True)
class _Shown:
    rows: list[list[Cell]]
    of: int
    numeric: list[bool]
    largest: Decimal


def write_page(path: Path, page: Page) -> None:
    html = _template().render(page=page, version=__version__)
    path.write_text(html, encoding="utf-8", errors="replace", newline="\n")


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader("tieout.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"cell": _clipped, "fit": _fit, "spans": _spans, "kind": lambda part: type(part).__name__}
    return templates.get_template("page.html")


def _clipped(cell: Cell) -> str:
    text = printable(cell_text(cell))
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"


def _fit(table: Table) -> _Shown:
    source = iter(table.rows)
    given = [list(row) for row in islice(source, PAGE_ROWS)]
    rows, size = [], 0
    for row in given:
        size += 60 + sum(len(escape(_clipped(cell)).encode(errors="replace")) + 17 for cell in row)
        if size > _TABLE_BYTES:
            break
        rows.append(row)
    bars = [] if table.bar is None else [row[table.bar] for row in rows]
    return _Shown(
        rows,
        len(given) + sum(1 for _ in source) if table.total_rows is None else table.total_rows,
        [any(is_number(row[index]) for row in rows) for index in range(len(table.columns))],
        max((abs(Decimal(cell)) for cell in bars if isinstance(cell, int | Decimal)), default=ZERO),
    )


def _spans(waterfall: Waterfall) -> list[tuple[str, Decimal, str, Decimal, Decimal]]:
    """Each bar's label, amount, style, left edge and width, the last two in percent."""
    label, level = waterfall.start
    bars = [(label, level, "start", ZERO, level)]
    for label, change in waterfall.steps:
        if label in waterfall.subtotals:
            bars.append((label, change, "end", ZERO, change))
        else:
            bars.append((label, change, "step", level, level + change))
            level += change
    bars.append((*waterfall.end, "end", ZERO, waterfall.end[1]))
    edges = [edge for bar in bars for edge in bar[3:]]
    low, scale = min(edges), (max(edges) - min(edges)) / 100 or 1
    return [(*bar[:3], round((min(bar[3:]) - low) / scale, 2), round(abs(bar[4] - bar[3]) / scale, 2)) for bar in bars]
