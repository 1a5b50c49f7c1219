"""A page as one HTML file that needs no network."""

import re
from datetime import UTC
from decimal import Decimal
from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template

from tieout.money import ZERO
from tieout.outputs.columns import shown_text
from tieout.outputs.fitting import FittedTable, fit
from tieout.outputs.model import CURRENCY_COLUMN, Page, Waterfall
from tieout.version import __version__


def write_page(path: Path, page: Page) -> None:
    html = _template().render(
        page=page,
        run=f"Run of {page.run_at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if page.run_at else "",
        version=__version__,
        currency_column=CURRENCY_COLUMN,
    )
    path.write_text(html, encoding="utf-8", errors="replace", newline="\n")


def new_templates(*packages: str) -> Environment:
    """The templates that all pages share, with those of other packages."""
    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, "tieout.outputs")])
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # Folding constants takes longer than it saves.
    )
    templates.filters |= {
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()),
        "bar_widths": _bar_widths,
        "cell": shown_text,
        "css_text": _css_text,
        "fit": fit,
        "kind": lambda part: type(part).__name__,
        "source": lambda name: loader.get_source(templates, name)[0].rstrip(),  # `include` would compile it.
        "spans": _spans,
    }
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return templates


@cache
def _template() -> Template:
    return new_templates().get_template("page.html")


def _css_text(text: str) -> str:
    """Escape text for between the quotes of a CSS string."""
    return re.sub(r"[^\w ,.:-]", lambda found: f"\\{ord(found[0]):06x} ", shown_text(text))


def _bar_widths(fitted: FittedTable) -> list[Decimal]:
    """Each row's bar in percent, with its sign. Amounts in several currencies have no common scale, and get none."""
    table, rows = fitted.table, fitted.rows
    if table.bar is None:
        return []
    if CURRENCY_COLUMN in table.columns and not fitted.columns[table.bar].currency:
        at = table.columns.index(CURRENCY_COLUMN)
        if len({row[at] for row in rows}) > 1:
            return []
    cells = [row[table.bar] for row in rows]
    figures = [Decimal(cell) if isinstance(cell, int | Decimal) else ZERO for cell in cells]
    largest = max(map(abs, figures), default=ZERO) or 1
    return [round(100 * figure / largest, 1) for figure in figures]


def _spans(waterfall: Waterfall) -> list[tuple[str, Decimal, str, Decimal, Decimal]]:
    """Each bar's label, amount, style, left edge and width, the last two in percent."""
    label, level = waterfall.start
    bars = [(label, level, "start", ZERO, level)]
    for label, change in waterfall.steps:
        if label in waterfall.subtotals:
            bars.append((label, change, "end", ZERO, change))
        else:
            bars.append((label, change, "step" if change < 0 else "rise", level, level + change))
            level += change
    bars.append((*waterfall.end, "end", ZERO, waterfall.end[1]))
    edges = [edge for bar in bars for edge in bar[3:]]
    low, scale = min(edges), (max(edges) - min(edges)) / 100 or 1
    return [(*bar[:3], round((min(bar[3:]) - low) / scale, 2), round(abs(bar[4] - bar[3]) / scale, 2)) for bar in bars]
