"""What a file's name says: whether tieout reads its kind, and which table it may hold."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from tieout.reading.folders import InputFolder
from tieout.reading.headers import plain_name
from tieout.sources.tables.schemas import FX_RATES, TABLES

_ENDING = re.compile(r"(\.(csv|tsv|txt))?\.zip$|\.(csv|tsv|txt)(\.gz)?$|\.(xls[xm]?|parquet)$", re.IGNORECASE)
_TABLE_OF_WORD = {schema.name.removeprefix("fx_").removesuffix("s"): schema.name for schema in TABLES}
_TABLE_OF_WORD |= {"dispute": "chargebacks", "fx": FX_RATES.name, "eurofxref": FX_RATES.name, "fxrate": FX_RATES.name}


def is_table_file(name: str) -> bool:
    return bool(_ENDING.search(name)) and not is_hidden(name)


def is_named(name: str, table: str) -> bool:
    stem = plain_name(_ENDING.sub("", name))
    return stem == plain_name(table) or (table == FX_RATES.name and stem == "eurofxrefhist")


def suggested_table(name: str) -> str | None:
    """The table that a name speaks of, even misspelt. The last such word decides, as in `order_payments.csv`."""
    for word in reversed(words_of(name)):
        singular = word.removesuffix("s")
        # One slip of the keys in a short word makes another word: border, date.
        known = [table_word for table_word in _TABLE_OF_WORD if table_word == singular or len(table_word) > 5]
        for match in get_close_matches(singular, known, n=1, cutoff=0.83):
            return _TABLE_OF_WORD[match]
    squeezed = plain_name(name)  # Such as allpayments.csv.
    return next((schema.name for schema in TABLES if plain_name(schema.name) in squeezed), None)


def words_of(name: str) -> list[str]:
    """The words of a name: `rawPayments_2024` has raw and payments."""
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def in_name_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name.casefold(), name))


def is_hidden(name: str) -> bool:
    """Whether it is a lock file of Excel, or a marker of Spark, macOS or Windows. A Delta table's log is neither."""
    is_marker = name.startswith("_") and not _ENDING.search(name) and name != "_delta_log" and "=" not in name
    return is_marker or name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def visible_entries(folder: InputFolder, name: str = "") -> dict[str, bool]:
    entries = folder.entries(name)
    return {entry: entries[entry] for entry in in_name_order(entries) if not is_hidden(entry)}
