"""Which files are trial balances. They move no money: a close holds its own balances against them."""

import re
from collections.abc import Sequence

from tieout.errors import InputError, Problem
from tieout.reading.headers import plain_name
from tieout.reading.local_parts import StreamedPart
from tieout.reading.part import Reading, TableFile
from tieout.sources.intake import Intake
from tieout.sources.source import CERTAIN, Claim, Source
from tieout.sources.trial_balances.columns import OUTLINE, find_columns
from tieout.sources.trial_balances.report import Report

TITLE = "Trial balance"

_IN_A_TITLE = re.compile("trialbalance")
_PLACES = {"file": "varchar", "line": "bigint", "row_order": "bigint"}


class TrialBalances(Source):
    name = "ledger"
    layouts = (TITLE,)
    may_be_certain = True

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        if intake.settings_of(file).layout:
            return Claim(file, TITLE, CERTAIN)
        try:
            part = _opened(file, intake)
        except InputError:
            return None  # It is no such table, which its own reader will say better.
        columns = find_columns(part.own_header.names)
        has_its_title = any(_IN_A_TITLE.search(plain_name(cell)) for _, cells in part.title_rows for cell in cells)
        return Claim(file, TITLE, CERTAIN) if columns.is_unmistakable or (has_its_title and columns.balances) else None

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        readings, places = [], []
        for claim in claims:
            with intake.problems.collecting():
                part = _opened(claim.file, intake)
                report = Report(part, intake.settings_of(claim.file), intake.currency)
                intake.trial_balances += report.trial_balances()
                part.reading.table = TITLE
                readings.append(part.reading)
                places += [(part.reading.file, row.line, row.line) for row in report.accounts]
        intake.engine.load_rows("trial_balance_rows", _PLACES, places)
        intake.leave("trial_balance_rows", reason="'balances of the ledger, which move no money'")
        return readings


def _opened(file: TableFile, intake: Intake) -> StreamedPart:
    part = intake.files.open_part(file, [OUTLINE], intake.settings_of(file))
    if not isinstance(part, StreamedPart):
        raise InputError(
            Problem(file.name, "has no titles, so its day is not known", "Export it as a workbook or CSV.")
        )
    return part


SOURCE = TrialBalances()
