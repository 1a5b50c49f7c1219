"""The settings that messages advise, as things to click or to fill in, with no TOML to read."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from tieout.settings import advice_in, as_toml

_BLANK = re.compile(r'"its [a-z. ]+"')  # Advice has "its name" or "its code" for what only the person knows.
_BUTTONS = {
    "absent = true": "There is no such table",
    "ignore = true": "Pass this file over",
    "no_invoices_yet = true": "We have raised no invoices yet",
    'takings = "not invoiced"': "They are sales with no invoices",
    'takings = "invoiced"': "They are invoiced in our package",
    'decimal = "."': "A point comes before the decimals",
    'decimal = ","': "A comma comes before the decimals",
    'date_order = "dmy"': "The day comes first",
    'date_order = "mdy"': "The month comes first",
    'date_order = "ymd"': "The year comes first",
    'orders_table = "same money"': "The orders are the same money",
    'payments_table = "same money"': "The payments are the same money",
    'payments_table = "other money"': "The payments are other money",
    "per_base = true": "Divide amounts by the rates",
    "per_base = false": "Multiply amounts by the rates",
    "per_usd = true": "Divide amounts by the rates",
    "per_usd = false": "Multiply amounts by the rates",
    "opened": "The account was new then",
    "closed": "The account was closed then",
    "account": "It is of the account {value}",
    "currency": "The fees are in {value}",
    "encoding": "Read it as {value}",
    "layout": "Read it as: {value}",
    "file": "Read {value}",
    "sheet": "Read the sheet {value}",
    "payout_days": "Allow {value} days",
    "max_age_days": "Allow a rate that is {value} days old",
}
_FIELDS = {
    "account": "The account of {file}",
    "columns": "The column's name in the file",
    "defaults": "The currency's code",
    "file": "The file's name",
    "tax_code": "The tax rate's name in Xero",
}


class Advice(NamedTuple):
    section: str
    key: str
    value: str  # As TOML.
    words: str  # On its button, or over its field.
    needs_typing: bool


def advice_to_offer(text: str) -> Iterator[Advice]:
    for section, key, value in advice_in(text):
        setting, needs_typing = f"{key} = {value}", bool(_BLANK.search(value))
        file, plain_value = _plain(section.partition(".")[2] or '""'), _plain(value)
        wording = _FIELDS.get(key) if needs_typing else _BUTTONS.get(setting) or _BUTTONS.get(key)
        words = wording.format(file=file, value=plain_value) if wording else f"Set {setting}"
        yield Advice(section, key, value, words, needs_typing)


def filled_in(value: str, typed: str) -> str:
    """An advised value, with what was typed in place of its blank."""
    return _BLANK.sub(lambda _: as_toml(typed), value)


def _plain(toml: str) -> object:
    return tomllib.loads(f"value = {toml}")["value"]
