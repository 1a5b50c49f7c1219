"""Changing tieout.toml. Its comments stay, and nothing is saved that would not load."""

import tomllib
from collections.abc import Mapping, MutableMapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from tieout.encoding import decode_text
from tieout.errors import InputError, Problem
from tieout.publish import replace_file
from tieout.settings import FILE_NAME, load_settings, parse_settings
from tieout.sources.company import company_currency

KeyPath = Sequence[str]


def settings_text(root: Path) -> str:
    path = root / FILE_NAME
    try:
        return decode_text(path.read_bytes()) if path.exists() else ""
    except UnicodeDecodeError:
        raise InputError(Problem(FILE_NAME, "is not all in one encoding", "Save it as UTF-8.")) from None


def save_settings(root: Path, text: str) -> None:
    """Call this, and the two below, in a turn."""
    company_currency(parse_settings(text, FILE_NAME))
    saved = settings_text(root)
    text = text.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in saved else "\n")
    if text != saved or not (root / FILE_NAME).exists():
        replace_file(root / FILE_NAME, text.encode(errors="replace"))


def change_settings(root: Path, changes: Mapping[KeyPath, object]) -> None:
    """Give each key its value, or with None take it out."""
    load_settings(root)
    try:
        document = tomlkit.parse(settings_text(root))
        for (*sections, key), value in changes.items():
            _change(document, sections, key, value)
    except TOMLKitError as error:
        raise InputError(Problem(FILE_NAME, f"cannot be changed so ({error})", "Edit it under All settings.")) from None
    save_settings(root, document.as_string())


def add_section(root: Path, section: str) -> None:
    save_settings(root, f"{settings_text(root).rstrip()}\n\n{section}\n")


def parse_change(section: str, key: str, value: str) -> dict[KeyPath, object]:
    """The change that a line of TOML under a section stands for."""
    try:
        (changed,) = tomllib.loads(f"value = {value}", parse_float=Decimal).values()
        nested, path = tomllib.loads(f"[{section}]"), []
    except (ValueError, RecursionError):
        raise InputError(
            Problem("value", "is not one value of a setting", "Write it as the suggestion is written.")
        ) from None
    while nested:
        name, nested = nested.popitem()
        path.append(name)
    return {(*path, key): changed}


def _change(table: MutableMapping[str, Any], sections: KeyPath, key: str, value: object) -> None:
    for depth, section in enumerate(sections, 1):
        if section not in table:
            if value is None:
                return
            table[section] = tomlkit.table(is_super_table=depth < len(sections))
        table = table[section]
    if value is None:
        table.pop(key, None)
    elif table.get(key) != value:
        table[key] = _as_item(value)


def _as_item(value: object) -> object:
    if isinstance(value, Decimal):
        return tomlkit.value(f"{value:f}")
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update({key: _as_item(member) for key, member in value.items()})
        return inline
    return value
