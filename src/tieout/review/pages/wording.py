"""How the templates put things into words and addresses."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from flask import url_for

from tieout.closing.outputs.cash_tables import outcome_of
from tieout.errors import Problem
from tieout.money import amount_in
from tieout.outputs.model import Status, Tone, counted
from tieout.outputs.text import printable, spelt
from tieout.review.advice import advice_to_offer
from tieout.review.periods import title_of
from tieout.review.source_lines import split_location
from tieout.review.tables.listing import View
from tieout.settings import without_advice

_LONG_FILE_NAME = re.compile(r"(?<![^\s(])[^\s(]{42,}\.(csv|xlsx|xml|zip)\b")
_DATES = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(.{1,4}[0-9]{4}-[0-9]{2}-[0-9]{2})?")
_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("ties", "arrived", "settled"),
    "bad": ("differs", "missing", "failed"),
    "doubtful": ("unproved", "open"),
}


def table_address(month: str, table: str, filters: Mapping[str, str] | None = None, /, **more: object) -> str:
    if table == "exception" and filters:
        return url_for("exceptions.one", name=month, key=filters["key"])
    if table == "invoice" and filters:
        return url_for("debts.invoice", name=month, number=filters["number"])
    arguments: dict[str, Any] = {**(filters or {}), **more}
    return url_for("tables.table", name=month, table=table, **arguments)


def view_address(month: str, table: str, view: View, /, **changes: object) -> str:
    """That of the same view with some changes. None takes a part of it away."""
    sort = None if view.sorted_by is None else f"{'-' * view.is_descending}{view.sorted_by + 1}"
    return table_address(month, table, None, **{**view.filters, "q": view.sought or None, "sort": sort, **changes})


def _as_status(word: str) -> Status:
    return Status(word, next((tone for tone, words in _TONES.items() if word in words), "plain"))


def _in_a_sentence(problem: Problem, *, with_remedy: bool = True) -> str:
    """Beside a field, or on a page that has no flags, `where` would say nothing."""
    found, remedy = problem.found, _beside_its_forms(problem.remedy) if with_remedy else ""
    if problem.where not in ("", problem.column) and not problem.where.startswith("--"):
        found = f"{problem.where}: {f'column {problem.column}: ' if problem.column else ''}{found}"
    elif re.match("(is|has|needs|names|would|cannot) ", found):
        found = f"This {found}"
    else:
        found = found[:1].upper() + found[1:]
    return f"{printable(found)}. {remedy}"


def _beside_its_forms(advice: str) -> str:
    """The page offers each setting itself, or a link to the chart of accounts."""
    return printable(without_advice(advice).partition("In tieout.toml, under [accounts]")[0])


def _with_short_names(text: str) -> str:
    """A processor's long file names differ in their dates, or else at their ends."""

    def shortened(found: re.Match[str]) -> str:
        dates = _DATES.search(name := found[0])
        return f"{name[:14]}…{dates[0]}…{found[1]}" if dates else f"{name[:14]}…{name[-26:]}"

    return _LONG_FILE_NAME.sub(shortened, printable(text))


def _money(amount: Decimal | None, currency: str | None) -> str:
    return "Size not known" if amount is None else amount_in(amount, currency or "")


def _moment(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{spelt(moment.date())} at {moment:%H:%M} UTC"


FILTERS: dict[str, Callable[..., object]] = {
    "advice": advice_to_offer,
    "as_status": _as_status,
    "beside_its_forms": _beside_its_forms,
    "counted": counted,
    "day": spelt,
    "is_location": split_location,
    "json": json.dumps,
    "moment": _moment,
    "money": _money,
    "outcome": outcome_of,
    "period": title_of,
    "sentence": _in_a_sentence,
    "short_names": _with_short_names,
    "text": printable,
}
GLOBALS = {"table_address": table_address, "view_address": view_address}
