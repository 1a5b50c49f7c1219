"""What people type into fields, read strictly. Each refusal names its field."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import TypeVar

from flask import request

from tieout.errors import InputError, shown
from tieout.outputs.text import printable
from tieout.review.pages.common import field_error

Read = TypeVar("Read")

_LONGEST_TEXT = 200
# With a comma and no point, 1,234 would be one thing in London and another in Berlin.
_AMOUNT = re.compile(r"-?([0-9]{1,14}(\.[0-9]{1,2})?|[0-9]{1,3}(,[0-9]{3}){1,4}\.[0-9]{1,2}|[0-9]{1,14}\.[0-9]{3,4})")


def typed_text(name: str, needed: str = "", *, longest: int = _LONGEST_TEXT) -> str:
    """`needed` says what to give, if it may not be blank."""
    text = printable(" ".join(request.form.get(name, "").split()))
    if needed and not text:
        raise field_error(name, "is blank", f"Give {needed}.")
    if len(text) > longest:
        raise field_error(name, "is too long", f"Keep it to {longest:,} characters.")
    return text


def typed_amount(name: str, decimals: int) -> Decimal:
    text = typed_text(name, "an amount").replace("−", "-")
    if not _AMOUNT.fullmatch(text):
        raise field_error(name, f"{shown(text)} is not an amount", "Write it like 1234.50 or -1,234.50, with a point.")
    if len(text.partition(".")[2]) > max(decimals, 2):
        raise field_error(name, f"{shown(text)} has too many decimals", "Leave out any mark between the thousands.")
    return Decimal(text.replace(",", ""))


def typed_day(name: str) -> date:
    text = typed_text(name, "a day")
    with suppress(ValueError):
        if 1900 <= (day := date.fromisoformat(text)).year < 3000:
            return day
    raise field_error(name, f"{shown(text)} is not a day", "Write it like 2026-11-30.")


def unless_blank(name: str, read: Callable[[str], Read]) -> Read | None:
    return read(name) if request.form.get(name, "").strip() else None


@contextmanager
def about_field(name: str) -> Iterator[None]:
    """Whatever is refused within it is shown beside that field."""
    try:
        yield
    except InputError as error:
        raise InputError(*(replace(problem, where=name, column=name) for problem in error.problems)) from None
