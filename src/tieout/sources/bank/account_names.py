"""One account goes by several names: an IBAN in one format, and a bank code and a number in another."""

import re

from tieout.currencies import CURRENCIES
from tieout.reading.headers import plain_name

_IBAN = re.compile("[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_ENDS_WITH_CHECK_DIGITS = ("FR", "MC", "PT")
_SHORTEST_NUMBER = 6


def tidy_name(name: str) -> str:
    """An account's name without its currency. An IBAN also loses its spaces and any bank code beside it."""
    name = " ".join(name.strip("'\"= ").split())
    for part in name.upper().replace(" ", "").split("/"):
        for spelling in (part[:-3], part) if part[-3:] in CURRENCIES else (part,):
            if is_iban(spelling):
                return spelling
    without_currency = re.fullmatch(r"(.*[0-9])[ /]?([A-Z]{3})", name)
    return without_currency[1] if without_currency and without_currency[2] in CURRENCIES else name


def is_iban(name: str) -> bool:
    """Whether the name has an IBAN's shape, since one with wrong check digits still names an account."""
    return bool(_IBAN.fullmatch(name)) and sum(map(str.isdigit, name)) >= 10


def is_same_number(one: str, other: str) -> bool:
    """Whether the names alone show that they are one account."""
    if (plain_name(one) or one) == (plain_name(other) or other):
        return True
    return _is_short_for(one, other) or _is_short_for(other, one)


def may_be_same_number(one: str, other: str) -> bool:
    """Whether nothing in the names tells them apart, as when one is a nickname or shows only its last digits."""
    if is_iban(one) and is_iban(other):
        return one == other
    shorter, longer = sorted((_numbers(one), _numbers(other)), key=lambda numbers: len("".join(numbers)))
    return not shorter or shorter[-1] in "".join(longer)[-len(shorter[-1]) - 2 :]


def _is_short_for(short: str, full: str) -> bool:
    numbers = _numbers(short)
    if is_iban(short) or len("".join(numbers)) < _SHORTEST_NUMBER or re.search(r"[*•…]|[xX]{2}|\.\.", short):
        return False
    if not is_iban(full):
        return _is_end_of(numbers, _numbers(full))
    # An IBAN pads each number with zeros, and runs them together.
    pattern = "0*".join(number.lstrip("0") for number in numbers)
    ending = "([0-9]{2})?" if full.startswith(_ENDS_WITH_CHECK_DIGITS) else ""
    return len(numbers) < 10 and bool(re.search(f"{pattern}{ending}$", "".join(_numbers(full[4:]))))


def _is_end_of(numbers: list[str], others: list[str]) -> bool:
    """Whether the numbers end the others, as 12345678 and 20000012345678 end 20-00-00 12345678."""
    wanted = "".join(numbers).lstrip("0")
    return any("".join(others[start:]).lstrip("0") == wanted for start in range(len(others)))


def _numbers(name: str) -> list[str]:
    return re.findall("[0-9]+", name)
