"""Which files are a bank's, and which reader each goes to."""

from collections import defaultdict
from collections.abc import Sequence

from tieout.currencies import CURRENCIES
from tieout.errors import InputError, Problem, shown
from tieout.reading.forms import Form, form_of
from tieout.reading.headers import plain_name
from tieout.reading.part import Reading, TableFile
from tieout.sources.bank import formats, tables
from tieout.sources.bank.account_names import tidy_name
from tieout.sources.bank.handover import hand_over
from tieout.sources.bank.statements import BankFile
from tieout.sources.bank.table_columns import open_table
from tieout.sources.intake import Intake
from tieout.sources.source import CERTAIN, Claim, Source

_START = 2**16  # So many characters show a file's format.
_OF_A_TABLE = 3  # A date, a text and an amount. A list of invoices has these and more, and so wins.


class Bank(Source):
    name = "bank"
    layouts = (*formats.TITLES, tables.TITLE)
    may_be_certain = True

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        for title in self.layouts:
            if plain_name(title) == plain_name(intake.settings_of(file).layout or ""):
                return Claim(file, title, CERTAIN)
        if _is_text(file):
            start, _ = _text_of(file, intake, _START)
            if format_ := formats.format_of(start):
                return Claim(file, format_, CERTAIN)
        columns = open_table(file, intake, is_text=_is_text(file)).columns
        if len(columns.lacks) > 1 or columns.is_of_another_table:
            return None
        return Claim(file, tables.TITLE, _OF_A_TABLE - len(columns.lacks), columns.lacks, is_general=True)

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        found: dict[TableFile, BankFile] = {}
        opened: dict[TableFile, tables.BankTable] = {}
        for claim in claims:
            with intake.problems.collecting():
                file, currency = claim.file, _usual_currency(claim.file, intake)
                if claim.layout == tables.TITLE:
                    opened[file] = tables.BankTable(open_table(file, intake, is_text=_is_text(file)), currency)
                else:
                    text, encoding = _text_of(file, intake)
                    reading = Reading(file.name, "text", claim.layout, encoding)
                    found[file] = formats.read_statements(text, reading, intake.settings_of(file), file.section())
        _share_date_orders(list(opened.values()))
        for file, table in opened.items():
            with intake.problems.collecting():
                found[file] = table.read()
        files = [_with_accounts(found[claim.file], claim.file, intake) for claim in claims if claim.file in found]
        if not intake.problems.count:
            hand_over(files, intake)
        return [file.reading for file in files]


def _is_text(file: TableFile) -> bool:
    return bool(file.path and form_of(file.path) is Form.TEXT)


def _text_of(file: TableFile, intake: Intake, size: int = -1) -> tuple[str, str]:
    """The file's text, and the encoding that it had."""
    path, encoding = intake.files.as_utf8(file, file.section(), intake.settings_of(file))
    with path.open(encoding="utf-8-sig") as text:
        return text.read(size), encoding


def _usual_currency(file: TableFile, intake: Intake) -> str:
    code = intake.settings_of(file).defaults.get("currency", intake.currency.code).upper()
    if code not in CURRENCIES:
        raise InputError(
            Problem(file.name, f"its default {shown(code)} is not a currency", "Write a code such as EUR.")
        )
    return code


def _share_date_orders(opened: Sequence[tables.BankTable]) -> None:
    """Have a file whose days all fall before the 13th read as the others of its bank are."""
    settled: dict[str, set[str]] = defaultdict(set)
    for table in opened:
        if len(table.date_orders) == 1:
            settled[table.form].update(table.date_orders)
    for table in opened:
        table.narrow_date_orders(sorted(settled[table.form]))


def _with_accounts(found: BankFile, file: TableFile, intake: Intake) -> BankFile:
    given = intake.settings_of(file).account
    for statement in found.statements:
        own = tidy_name(statement.account)
        statement.account, statement.is_named_by_settings = own or given or "", bool(given and not own)
    intake.warn(*found.doubts)
    intake.caveat(*found.caveats)
    return found


SOURCE = Bank()
