"""The formats in which banks give statements as text that is no table."""

import re

from tieout.errors import InputError, Location, Problem
from tieout.reading.part import Reading
from tieout.settings import SourceSettings, setting_advice
from tieout.sources.bank import camt, ofx, swift
from tieout.sources.bank.fields import UnreadError, not_a_statement
from tieout.sources.bank.statements import BankFile

_RECOGNISERS = {camt.TITLE: camt.is_camt, ofx.TITLE: ofx.is_ofx, swift.TITLE: swift.is_mt940}
_READERS = {camt.TITLE: camt.read_camt, ofx.TITLE: ofx.read_ofx, swift.TITLE: swift.read_mt940}
_STARTS_OF_OTHERS = {
    "QIF": r"(?i)\s*!(Type:|Account|Option:)",
    "BAI2": r"\s*01,.*/\s*(88,.*\s*)?02,",
    "CODA": r"00000[0-9]{9}05.{111}[12]\n",
    "CFONB 120": r"01[0-9]{5}.{113}\n0[47]",
    "Norma 43": r"(00.{78}\n)?11[0-9]{30}[12][0-9]{17}",
}
TITLES = tuple(_READERS)


def format_of(start: str) -> str | None:
    """The title of the format of a file that starts so, even of one that is not read."""
    titles = [title for title, recognises in _RECOGNISERS.items() if recognises(start)]
    return next(iter(titles or [title for title, mark in _STARTS_OF_OTHERS.items() if re.match(mark, start)]), None)


def read_statements(text: str, reading: Reading, settings: SourceSettings, section: str) -> BankFile:
    """Read a file in the format that `reading` names. `section` is where its settings stand."""
    try:
        if reading.table not in _READERS:
            raise not_a_statement(1, f"{reading.table}, which is not read")
        return _READERS[reading.table](text, reading, settings)
    except UnreadError as error:
        advice = f" {setting_advice(section, *error.settings[0], *error.settings[1:])}" if error.settings else ""
        raise InputError(Problem.at(Location(reading.file, error.line), error.found, error.remedy + advice)) from None
