"""An amount as people write it, read once with each decimal mark. The column decides between the readings."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from tieout.currencies import CURRENCIES, DECIMALS
from tieout.money import EXACT

MARK_NAMES = {".": "point", ",": "comma"}
MARKS = tuple(MARK_NAMES)
TYPED = "\ue000"
"""Put before a workbook's number, whose point is a decimal point whatever the text cells beside it use."""

LIMIT = Decimal(10**14)
PAST_THE_LIMITS = "has more than 14 digits before its decimals, or more than four decimals"
_PLACES = Decimal("0.0001")
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL BSD BBD BMD BZD FJD GYD JMD KYD NAD TTD XCD"
_SYMBOLS = {
    "$": _DOLLARS, "US$": "USD", "C$": "CAD NIO", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD",
    "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "R$": "BRL", "€": "EUR", "£": "GBP EGP GIP FKP SHP", "¥": "JPY CNY",
    "￥": "JPY CNY", "JP¥": "JPY", "CN¥": "CNY", "円": "JPY", "₹": "INR", "₩": "KRW", "₡": "CRC", "₪": "ILS",
    "₺": "TRY", "₽": "RUB", "₱": "PHP", "₫": "VND", "₦": "NGN", "฿": "THB", "ZŁ": "PLN", "KČ": "CZK", "FT": "HUF",
    "KR": "SEK NOK DKK ISK", "KR.": "DKK ISK", "FR.": "CHF", "R": "ZAR", "ЛВ": "BGN", "ЛВ.": "BGN", "KN": "HRK",
    "DM": "DEM", "RUR": "RUB",
}  # fmt: skip
SYMBOLS = {code: [code] for code in CURRENCIES} | {symbol: codes.split() for symbol, codes in _SYMBOLS.items()}
"""The currencies that each symbol or code may stand for."""

_SPLIT = re.compile(r"(.*?)((?:(?<![A-Z])[.,])?[0-9](?:.*[0-9])?)(.*)")
_PLAIN_FORMS = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019０１２３４５６７８９．，－", "--   '0123456789.,-")


def _number(mark: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}([{group} '])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if group == "," else ""
    fraction = rf"(?:[{mark}][0-9]+)?"
    return re.compile(rf"(?:{grouped}{lakhs}){fraction}|[0-9]*{fraction}(?:E[+-]?[0-9]{{1,3}})?")


_NUMBERS = {".": _number(".", ","), ",": _number(",", ".")}


class Amount(NamedTuple):
    readings: dict[str, Decimal]  # By decimal mark. Empty when the text is no amount.
    symbol: str = ""

    @property
    def evidence(self) -> str | None:
        """The decimal mark, when only one makes sense of the text."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def both_ways(self) -> str:
        """In words, such as "1 (decimal point) or 1000 (decimal comma)"."""
        return " or ".join(f"{self.readings[mark].normalize():f} (decimal {name})" for mark, name in MARK_NAMES.items())


@lru_cache(maxsize=2**14)
def read_amount(text: str) -> Amount:
    if text.startswith(TYPED):
        value = read_amount(text[1:]).readings.get(".")
        return Amount({} if value is None else dict.fromkeys(MARKS, value))
    if "-" in text and text.replace("-", "", 1).strip() in SYMBOLS:  # Zero, in Excel's accounting format.
        text = text.replace("-", "0")
    parts = _SPLIT.fullmatch(text.upper().translate(_PLAIN_FORMS)) if len(text) < 100 else None
    if not parts:
        return Amount({})
    before, body, after = parts.groups()
    signs = "#".join(re.sub(r"[^-+()]", "", side) for side in (before, after))
    symbols = [symbol for side in (before, after) if (symbol := side.strip("-+() "))]
    if signs not in ("#", "+#", "-#", "#-", "(#)") or len(symbols) > 1 or not SYMBOLS.keys() >= set(symbols):
        return Amount({})
    sign = "" if signs in ("#", "+#") else "-"
    readings = {
        mark: Decimal(sign + re.sub(rf"[^-+0-9E{mark}]", "", body).replace(",", "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(body)
    }
    return Amount(readings, "".join(symbols))


class Frame(NamedTuple):
    """What stands around an amount's number, as in $5, -5 € or ($5)."""

    before: str
    after: str
    symbol: str
    is_negative: bool


def frame_of(text: str) -> Frame | None:
    """What stands around the number. None for a bare number, and for what is no amount."""
    parts = re.fullmatch("([^0-9+]*)[0-9](?:.*[0-9])?([^0-9+]*)", text)
    if not parts or parts.groups() in (("", ""), ("-", "")):
        return None
    before, after = parts.groups()
    framed = read_amount(f"{before}1{after}")
    value = framed.readings.get(".")
    return Frame(before, after, framed.symbol, value == -1) if value in (1, -1) else None


def framed_number(mark: str) -> str:
    """A regular expression, for any engine, whose group is a plain number with that decimal mark.

    What stands around it cannot change its size, so the text reads as it would with a 1 there, times the number.
    """
    frame = f"[^0-9０-９.,．，{TYPED}]{{0,12}}"
    separators = ("," if mark == "." else ".") + " '\u00a0\u202f\u2019"
    groups = "|".join(f"(?:[{separator}][0-9]{{3}}){{1,3}}" for separator in separators)
    return f"^{frame}((?:[0-9]{{1,14}}|[1-9][0-9]{{0,2}}(?:{groups}))(?:[{mark}][0-9]{{1,4}})?){frame}$"


def currency_of(symbol: str) -> str | None:
    """The currency that a symbol gives to a row with none."""
    return SYMBOLS[symbol][0] if len(SYMBOLS[symbol]) == 1 or symbol == "£" else None


def to_four_places(value: Decimal) -> Decimal | None:
    """The value as it is kept, without a float's noise. None when it is too large or has real digits past four."""
    if value.copy_abs() >= LIMIT:
        return None
    kept = EXACT.quantize(value, _PLACES)
    error = EXACT.subtract(value, kept).copy_abs()
    is_noise = len(value.as_tuple().digits) >= 15 and error <= max(Decimal("1E-9"), abs(value) * Decimal("1E-15"))
    return kept if (not error or is_noise) and kept.copy_abs() < LIMIT else None


@cache
def minor_units() -> dict[str, Decimal]:
    """What one minor unit of each ISO 4217 currency is worth."""
    return {code: Decimal(1).scaleb(-decimals) for code, decimals in DECIMALS.items()}
