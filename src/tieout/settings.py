"""`tieout.toml`: its keys, their defaults, and a clear error for anything else."""

import logging
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from tieout.encoding import decode_text
from tieout.errors import InputError, Problem, shown

log = logging.getLogger(__name__)

FILE_NAME = "tieout.toml"
OptionalPath = str | Path | None
Config = OptionalPath | Mapping[str, Any]
"""A settings file, or its keys as a mapping."""
AccountName = Annotated[str, Meta(min_length=1)] | int
_TYPE_WORDS = {
    "str": "text in quotes", "int": "a whole number", "decimal": "a decimal number", "bool": "true or false",
    "object": "a table of keys", "array": "a list in [ ]", "date": "a date",
}  # fmt: skip
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_SETTING = re.compile(rf'(\w+) = ({_QUOTED}|true|false|[0-9]+|\{{(?:{_QUOTED}|[^"}}])*\}}|\[(?:{_QUOTED}|[^"\]])*\])')
_ADVICE = re.compile(
    rf"In tieout\.toml, under \[(?P<section>\w+(?:\.{_QUOTED})?)\], put: "
    rf"(?P<settings>{_SETTING.pattern}(?: or {_SETTING.pattern})*)"
)


class FileSettings(Struct, frozen=True):
    """What decides a file's form where the file itself cannot."""

    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f'encoding {shown(self.encoding)} is not a name such as "windows-1250"') from None


class TableSettings(FileSettings, frozen=True):
    file: str | None = None
    sheet: str | None = None
    columns: dict[str, str | Annotated[int, Meta(ge=1)]] = {}  # A name, or a position.
    defaults: dict[str, str] = {}
    statuses: dict[str, list[str]] = {}
    pending_without: str | int | None = None  # A column in which each booked row has a date. Blank for none.
    minor_units: bool | dict[str, Annotated[int, Meta(ge=0, le=4)]] = False  # Or decimals by currency.
    absent: bool = False

    @property
    def has_minor_units(self) -> bool:
        return self.minor_units is not False

    @property
    def given_decimals(self) -> dict[str, int]:
        given = self.minor_units if isinstance(self.minor_units, dict) else {}
        return {code.upper(): decimals for code, decimals in given.items()}


class PaymentSettings(TableSettings, frozen=True):
    duplicates: Literal["content", "payment_id"] = "content"


class RateSettings(TableSettings, frozen=True):
    per_usd: bool | None = None
    per_base: bool | None = None  # The same, under a name that suits any base.
    max_age_days: Annotated[int, Meta(ge=0, le=100_000)] = 35

    def __post_init__(self) -> None:
        super().__post_init__()
        if {self.per_usd, self.per_base} == {True, False}:
            raise ValueError("per_usd and per_base mean the same, and so cannot differ")

    @property
    def divides(self) -> bool | None:
        return self.per_usd if self.per_base is None else self.per_base


class SourceSettings(TableSettings, frozen=True):
    """For the downloads whose names fit a pattern."""

    account: Annotated[str, Meta(pattern=r"\A\S(.{0,58}\S)?\Z")] | None = None
    layout: str | None = None
    ignore: bool = False
    types: dict[str, str] = {}  # A processor's word for a kind of row, and ours.
    # For a bank's table, and for OFX `positive`, `balance`, `rows` and `money_out`:
    positive: Literal["money in", "money out", "as the balance moves"] | None = None
    balance: Literal["held", "owed"] | None = None
    fees: Literal["included", "extra"] | None = None
    rows: dict[str, Literal["line", "opening balance", "closing balance", "total", "remark"]] = {}  # By its words.
    money_out: list[str] | None = None  # What the column `side`, or a line's type, says of money out.
    money_in: list[str] | None = None  # With it, a word of `side` that is in neither list is asked about.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.file or self.absent:
            raise ValueError("file and absent are for the six tables: here the section's name is the pattern")


class ShapeSettings(SourceSettings, frozen=True, omit_defaults=True):
    """For the banks' tables of one shape, whatever their names."""

    header: list[str] | None = None
    cells: list[Literal["date", "amount", "other"]] | None = None  # What each column holds, where there is no header.
    files: str | None = None  # A pattern, where two accounts have the same shape.
    for_account: str | None = None  # The only account for which its `positive` and `balance` hold.

    def __post_init__(self) -> None:
        if (self.header is None) == (self.cells is None):
            raise ValueError("give either header or cells")
        if self.file or self.absent or self.layout or self.ignore or self.encoding or self.sheet:
            raise ValueError('layout, ignore, encoding and sheet go under [sources."a pattern"]')


class Company(Struct, frozen=True):
    name: str = ""
    currency: Annotated[str, Meta(pattern="^[A-Za-z]{3}$")] = "USD"
    materiality: Decimal = Decimal(0)

    def __post_init__(self) -> None:
        if not (self.materiality.is_finite() and self.materiality >= 0):
            raise ValueError("materiality is an amount of 0 or more")


class CloseSettings(Struct, frozen=True):
    start: date | None = None  # The day on which the books open.
    opened: dict[str, date] = {}  # The first day of a bank's or a processor's account, by its name.
    closed: dict[str, date] = {}  # And its last.
    payout_days: Annotated[int, Meta(ge=0, le=366)] = 10
    payments_table: Literal["same money", "other money"] | None = None  # Beside downloads of the same dates.
    orders_table: Literal["same money", "other money"] | None = None  # Beside invoices.
    takings: Literal["invoiced", "not invoiced"] | None = None  # Those of the processors, where there are invoices.
    gift_cards: tuple[Annotated[str, Meta(pattern=r"\S")], ...] = ("gift card",)  # Words in those products' names.


class Chart(Struct, frozen=True):
    """The firm's own name or code for the account of each role."""

    sales: AccountName | None = None
    tax: AccountName | None = None
    gift_cards: AccountName | None = None
    refunds: AccountName | None = None
    chargebacks: AccountName | None = None
    fees: AccountName | None = None
    reserves: AccountName | None = None
    in_transit: AccountName | None = None
    exchange_differences: AccountName | None = None
    suspense: AccountName | None = None
    holding: AccountName | None = None
    purchases: AccountName | None = None
    receivables: AccountName | None = None
    stripe_receivables: AccountName | None = None
    stripe_credit: AccountName | None = None
    deferred: AccountName | None = None
    unapplied: AccountName | None = None
    bad_debts: AccountName | None = None
    other: AccountName | None = None
    opening: AccountName | None = None
    bank: AccountName | dict[str, AccountName] | None = None  # One for all, or by the bank account.
    clearing: AccountName | dict[str, AccountName] | None = None  # One for all, or by the source's account.
    leave_out: tuple[str, ...] = ()
    no_tax_rate: str | None = None


class Segments(Struct, frozen=True):
    platinum: Decimal = Decimal(500)
    gold: Decimal = Decimal(250)

    def __post_init__(self) -> None:
        if not (self.gold.is_finite() and self.platinum.is_finite() and 0 < self.gold <= self.platinum < 10**14):
            raise ValueError("gold must be above 0, and platinum at least gold")
        if any(threshold != round(threshold, 12) for threshold in (self.gold, self.platinum)):
            raise ValueError("gold and platinum may have up to 12 decimals")


class BookSettings(Struct, frozen=True):
    trading_statuses: Annotated[tuple[str, ...], Meta(min_length=1)] = ("active",)
    keep_days: Annotated[int, Meta(ge=0, le=100_000)] = 400
    currency: Annotated[str, Meta(pattern="^[A-Za-z]{3}$")] = "USD"
    tax_rate: Decimal = Decimal(0)

    def __post_init__(self) -> None:
        if not (self.tax_rate.is_finite() and 0 <= self.tax_rate < 1):
            raise ValueError("tax_rate is a fraction from 0 to below 1: for 20%, write tax_rate = 0.20")


class BillSettings(Struct, frozen=True):
    terms_days: Annotated[int, Meta(ge=0, le=366)] = 30
    account_code: AccountName = "200"
    tax_code: str | None = None
    next_number: Annotated[str, Meta(pattern=r"\A\w[^\x00-\x1f]{0,39}\Z")] | None = None
    no_invoices_yet: bool = False

    def __post_init__(self) -> None:
        if self.next_number and not re.search("[0-9]", self.next_number):
            raise ValueError('next_number needs digits to count with, as in "INV-1001"')


class Settings(Struct, frozen=True):
    timezone: str | None = None
    company: Company = Company()
    sources: dict[str, SourceSettings] = {}  # By pattern.
    bank_tables: tuple[ShapeSettings, ...] = ()
    close: CloseSettings = CloseSettings()
    accounts: Chart = Chart()
    customers: TableSettings = TableSettings()
    orders: TableSettings = TableSettings()
    payments: PaymentSettings = PaymentSettings()
    refunds: TableSettings = TableSettings()
    chargebacks: TableSettings = TableSettings()
    fx_rates: RateSettings = RateSettings()
    segments: Segments = Segments()
    book: BookSettings = BookSettings()
    bill: BillSettings = BillSettings()
    imports: FileSettings = msgspec.field(name="import", default=FileSettings())

    def __post_init__(self) -> None:
        try:
            if self.timezone is not None:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError, RecursionError):
            raise ValueError(f'timezone {shown(self.timezone)} is not a name such as "Europe/London"') from None

    def table(self, name: str) -> TableSettings:
        settings: TableSettings = getattr(self, name)
        return settings


def workspace_root(workspace: OptionalPath) -> Path:
    return Path(workspace or os.environ.get("WORKSPACE") or ".")


def load_settings(folder: Path, config: Config = None) -> tuple[Settings, Path | None]:
    """Read `config`, or else the folder's optional tieout.toml. Also gives the path that was tried, if any was."""
    if isinstance(config, Mapping):
        log.info("Settings: as given")
        return _checked(_as_document(config), "config"), None
    path = folder / FILE_NAME if config is None else Path(config)
    if config is None and not os.path.lexists(path):  # A broken link must not pass for no settings.
        log.info("Settings: the defaults (there is no %s)", path)
        return Settings(), path
    log.info("Settings: %s", path)
    try:
        return parse_settings(decode_text(path.read_bytes()), str(path)), path
    except OSError as error:
        remedy = "Check that the path, and any link in it, leads to a file."
        raise InputError(Problem(str(path), f"cannot be read ({error.strerror})", remedy)) from None
    except UnicodeDecodeError as error:
        raise InputError(Problem(str(path), f"is not valid TOML: {error}", "Save it as UTF-8.")) from None


def parse_settings(text: str, where: str) -> Settings:
    try:
        document = tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise InputError(Problem(where, "is nested too deeply", "Remove the extra brackets.")) from None
    except InvalidOperation:
        raise InputError(Problem(where, "has a number that is out of range", "Write it in plain digits.")) from None
    except ValueError as error:
        remedy = "Put text in straight quotes, use plain spaces and line ends, and write paths with forward slashes."
        raise InputError(Problem(where, f"is not valid TOML: {error}", remedy)) from None
    return _checked(document, where)


def _checked(document: dict[str, Any], where: str) -> Settings:
    if unknown := list(_unknown_keys(document, Settings, where, "")):
        raise InputError(*unknown)
    try:
        settings = msgspec.convert(document, Settings)
    except msgspec.ValidationError as error:
        found = re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1", str(error))
        found = re.sub(r"`([a-z |]+)`", _in_plain_words, found)
        raise InputError(Problem(where, found, "Correct that setting.")) from None
    if "currency" not in document.get("book", {}):  # Fees are in the company's currency, unless this says otherwise.
        return replace(settings, book=replace(settings.book, currency=settings.company.currency))
    return settings


def _as_document(given: Mapping[str, Any]) -> dict[str, Any]:
    """A mapping as TOML would give it, which has no None."""
    stated = {str(key): value for key, value in given.items() if value is not None}
    return {key: _as_document(value) if isinstance(value, Mapping) else value for key, value in stated.items()}


def settings_as_toml(settings: Settings) -> str:
    """A file that reads back as these settings."""
    defaults = msgspec.to_builtins(Settings())
    stated = {key: value for key, value in msgspec.to_builtins(settings).items() if value != defaults[key]}
    if settings.book.currency != settings.company.currency:
        stated["book"] = msgspec.to_builtins(settings.book)
    return "".join(f"{key} = {as_toml(value)}\n" for key, value in _as_document(stated).items())


def nearest(word: str, known: Collection[str]) -> str:
    """The remedy for a misspelt name."""
    close = get_close_matches(word.lower(), known, n=1, cutoff=0.5)
    return f"Did you mean {close[0]}?" if close else f"Known: {', '.join(known) or 'none'}."


def setting_advice(section: str, key: str, value: object, *or_else: tuple[str, object]) -> str:
    """The remedy for a problem that a setting decides. `or_else` are other keys and values to choose from."""
    settings = " or ".join(f"{name} = {as_toml(given)}" for name, given in [(key, value), *or_else])
    return f"In tieout.toml, under [{section}], put: {settings}"


def advice_in(text: str) -> list[tuple[str, str, str]]:
    """Each `setting_advice` in a message: its section, its key, and its value as TOML."""
    return [
        (advice["section"], key, value)
        for advice in _ADVICE.finditer(text)
        for key, value in _SETTING.findall(advice["settings"])
    ]


def without_advice(text: str) -> str:
    """The message without any `setting_advice`, for a page that offers those settings itself."""
    return " ".join(_ADVICE.sub("", text).split())


def source_section(pattern: str) -> str:
    return f"sources.{as_toml(pattern)}"


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_as_key(key)} = {as_toml(member)}" for key, member in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    return msgspec.json.encode(value).decode().replace("\x7f", "\\u007f")


def _in_plain_words(types: re.Match[str]) -> str:
    return " or ".join(_TYPE_WORDS.get(name, name) for name in types[1].split(" | ") if name != "null")


def _as_key(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else as_toml(key)


def _unknown_keys(document: dict[str, Any], shape: type[Struct], where: str, section: str) -> Iterator[Problem]:
    fields = {field.encode_name: field.default for field in msgspec.structs.fields(shape)}
    for key, value in document.items():
        if key not in fields:
            misplaced = section and key in Settings.__struct_encode_fields__
            remedy = "Move it to the top of the file." if misplaced else nearest(key, fields)
            yield Problem(where, f"unknown key {shown(key)}{section}", remedy)
        elif isinstance(fields[key], Struct) and isinstance(value, dict):
            yield from _unknown_keys(value, type(fields[key]), where, f" in [{key}]")
        elif key == "bank_tables" and isinstance(value, list):
            for keys in value:
                if isinstance(keys, dict):
                    yield from _unknown_keys(keys, ShapeSettings, where, " in [[bank_tables]]")
        elif key == "sources" and isinstance(value, dict):
            for pattern, keys in value.items():
                if isinstance(keys, dict):
                    yield from _unknown_keys(keys, SourceSettings, where, f" in [{source_section(pattern)}]")
