"""Which files are a bank's, and which reader each goes to."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tieout.reading.headers import plain_name
from tieout.reading.part import Reading, TableFile
from tieout.sources.bank import camt
from tieout.sources.bank.account_names import tidy_name
from tieout.sources.bank.handover import hand_over
from tieout.sources.bank.printed import BankFile
from tieout.sources.intake import Intake
from tieout.sources.source import Claim, Source

_START = 2**16  # So many characters show a file's format.
_CERTAIN = 100


class _Format(NamedTuple):
    recognises: Callable[[str], bool]
    read: Callable[[Path, Reading], BankFile]


_FORMATS = {
    camt.TITLE: _Format(camt.is_camt, camt.read_camt),
}


class Bank(Source):
    name = "bank"
    layouts = (*_FORMATS,)
    holds_revenue = False

    def claim(self, file: TableFile, intake: Intake) -> Claim | None:
        settings = intake.settings_of(file)
        for title in self.layouts:
            if plain_name(title) == plain_name(settings.layout or ""):
                return Claim(file, title, _CERTAIN)
        if file.path and file.path.suffix.lower() not in (".xlsx", ".parquet"):
            path, _ = intake.files.as_utf8(file, "import", settings)
            with path.open(encoding="utf-8-sig") as text:
                start = text.read(_START)
            for title, each in _FORMATS.items():
                if each.recognises(start):
                    return Claim(file, title, _CERTAIN)
        return None

    def read(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        files = []
        for claim in claims:
            with intake.problems.collecting():
                files.append(_read(claim, intake))
        if not intake.problems.count:
            hand_over(files, intake)
        return [file.reading for file in files]


def _read(claim: Claim, intake: Intake) -> BankFile:
    settings = intake.settings_of(claim.file)
    path, encoding = intake.files.as_utf8(claim.file, "import", settings)
    found = _FORMATS[claim.layout].read(path, Reading(claim.file.name, "text", claim.layout, encoding))
    for statement in found.statements:
        statement.is_named_by_settings = bool(settings.account) and not tidy_name(statement.account)
        statement.account = tidy_name(statement.account) or settings.account or ""
    intake.warn(*found.warnings)
    return found


SOURCE = Bank()
