"""The settings that messages advise, as things to click or to fill in, with no TOML to read."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from tieout.settings import advice_in, as_toml

# What advice has in place of a value that only the person knows. In a table of keys, the first group is its key.
_BLANK = re.compile(r'(?:(\w+) = )?("its (?:own name|code|name|name\.csv|name in the file|name or position)")')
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
    'orders_table = "other money"': "The orders are other money",
    'payments_table = "same money"': "The payments are the same money",
    'payments_table = "other money"': "The payments are other money",
    "per_base = true": "Divide amounts by the rates",
    "per_base = false": "Multiply amounts by the rates",
    "per_usd = true": "Divide amounts by the rates",
    "per_usd = false": "Multiply amounts by the rates",
    "opened": "The account was new then",
    "closed": "The account was closed then",
    "account": "{file} is of the account {value}",
    "layout": "Read it as: {value}",
}
_FIELDS = {
    "account": "The account of {file}",
    "columns": "What the file calls the column for {blank}",
    "currency": "The currency of the fees",
    "defaults": "The code of the {blank}",
    "encoding": "The file's encoding",
    "file": "The file to read",
    "max_age_days": "How many days old a rate may be",
    "payout_days": "How many days a payout may take",
    "sheet": "The sheet to read",
    "tax_code": "The tax rate's name in Xero",
}


class Advice(NamedTuple):
    section: str
    key: str
    value: str  # As TOML.
    words: str  # On its button, or beside its field.
    typed: str | None  # What its field starts with. None for a button.


def advice_to_offer(text: str) -> Iterator[Advice]:
    """Only an answer that is whole is a button. Any other value is a first guess, to be changed in a field."""
    for section, key, value in advice_in(text):
        file, plain_value, blank = _plain(section.partition(".")[2] or '""'), _plain(value), _BLANK.search(value)
        if blank:
            words, typed = _FIELDS.get(key, key), ""
        elif button := _BUTTONS.get(f"{key} = {value}") or _BUTTONS.get(key):
            words, typed = button, None
        elif isinstance(plain_value, str | int):
            words, typed = _FIELDS.get(key, key), plain_value if isinstance(plain_value, str) else value
        else:
            words, typed = f"{key} =", value
        yield Advice(section, key, value, words.format(file=file, value=plain_value, blank=blank and blank[1]), typed)


def filled_in(value: str, typed: str) -> str:
    """The value, as TOML, that what was typed into an advised one's field stands for."""
    if blank := _BLANK.search(value):
        return value.replace(blank[2], as_toml(typed))
    return as_toml(typed) if value.startswith('"') else typed


def _plain(toml: str) -> object:
    return tomllib.loads(f"value = {toml}")["value"]
