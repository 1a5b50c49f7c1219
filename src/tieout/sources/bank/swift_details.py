"""The payer, text and reference in field :86: of MT940, which each country's banks fill in their own way."""

import re
from dataclasses import replace

from tieout.sources.bank.statements import BookedLine, is_reference, joined

_FULL_ROW = 61  # A row has 65 characters, and some banks count the tag among them.
_NUMBERED = re.compile(r" ?[0-9]{3}([?>~<^])[0-9]{2}")
_SEPA_KEY = re.compile(r"(EREF|KREF|MREF|CRED|DEBT|COAM|OAMT|SVWZ|ABWA|ABWE|IBAN|BIC|PURP)\+")
_SLASHED_KEY = re.compile(
    "/(TRTP|IBAN|BIC|NAME|REMI|EREF|MARF|CSID|CNTP|ORDP|BENM|ADDR|ISDT|RTRN|PREF|PURP|ULTC|ULTD|ULTB|NRTX|ID)(?=/)"
)


def read_details(booked: BookedLine, fields: list[list[str]]) -> BookedLine:
    """The line with its details filled in. `fields` has the rows of each :86: under it."""
    unwrapped = "".join(row for rows in fields for row in rows)
    if numbered := _NUMBERED.match(unwrapped):
        return _numbered(booked, unwrapped, numbered[1])
    if _SLASHED_KEY.match(unwrapped):
        return _slashed(booked, unwrapped)
    texts = ["".join(row if len(row) >= _FULL_ROW else f"{row} " for row in rows) for rows in fields]
    return replace(booked, text=joined(*texts))


def _numbered(booked: BookedLine, text: str, mark: str) -> BookedLine:
    """Read numbered parts, as in Germany: 166?00GUTSCHRIFT?20EREF+7?21SVWZ+Invoice 7?32ACME."""
    _, *pieces = re.split(f"{re.escape(mark)}([0-9]{{2}})", text)
    parts = [(int(number), part) for number, part in zip(pieces[::2], pieces[1::2], strict=True)]

    def between(first: int, last: int) -> str:
        return "".join(part for number, part in parts if first <= number <= last)

    # The purpose is cut into parts of 27 characters, so only a shorter one ends a word.
    purposes = [part for number, part in parts if 20 <= number <= 29 or 60 <= number <= 65]
    free, by_key = _by_key(_SEPA_KEY, "".join(part if len(part) >= 27 else f"{part} " for part in purposes))
    reference = by_key.get("EREF", "")
    return replace(
        booked,
        party=joined(between(32, 33)),
        party_account=joined(between(38, 38) or between(31, 31) or by_key.get("IBAN", "")),
        text=joined(free, by_key.get("SVWZ", ""), by_key.get("ABWA", "")) or joined(between(0, 0)),
        reference=joined(reference) if is_reference(reference) else "",
    )


def _slashed(booked: BookedLine, text: str) -> BookedLine:
    """Read keys in slashes, as in the Netherlands: /NAME/ACME/REMI/Invoice 7, or /CNTP/account/bank/name/town/."""
    by_key = {key: value.removeprefix("/") for key, value in _by_key(_SLASHED_KEY, text)[1].items()}
    account, _, name, *_ = [*by_key.get("CNTP", "").split("/"), "", ""]
    remittance = re.sub("^(USTD//|STRD/(CUR|ISO)/)", "", by_key.get("REMI", ""))
    party = name or by_key.get("NAME") or by_key.get("ORDP" if booked.amount > 0 else "BENM", "")
    reference = by_key.get("EREF", "").strip("/")
    return replace(
        booked,
        party=joined(party.strip("/")),
        party_account=joined(account or by_key.get("IBAN", "").strip("/")),
        text=joined(remittance.strip("/"), by_key.get("ULTD", "").strip("/")) or joined(by_key.get("TRTP", "")),
        reference=joined(reference) if is_reference(reference) else "",
        is_reversal=booked.is_reversal or "RTRN" in by_key,
    )


def _by_key(key: re.Pattern[str], text: str) -> tuple[str, dict[str, str]]:
    """What comes before the first key, and what follows each."""
    free, *pieces = key.split(text)
    by_key: dict[str, str] = {}
    for name, value in zip(pieces[::2], pieces[1::2], strict=True):
        by_key[name] = f"{by_key[name]} {value}" if name in by_key else value
    return free, by_key
