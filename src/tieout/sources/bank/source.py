"""Which files are a bank's, and which reader each goes to."""

from collections.abc import Sequence

from tieout.currencies import CURRENCIES
from tieout.errors import InputError, Problem, shown
from tieout.reading.headers import plain_name
from tieout.reading.part import Reading, TableFile
from tieout.settings import SourceSettings
from tieout.sources.bank import formats, tables
from tieout.sources.bank.account_names import tidy_name
from tieout.sources.bank.handover import hand_over
from tieout.sources.bank.statements import BankFile
from tieout.sources.bank.table_causes import UnclearError
from tieout.sources.bank.table_cells import is_figure
from tieout.sources.bank.table_file import WORDS, Table, is_text, open_table
from tieout.sources.bank.table_header import names_date_and_amount
from tieout.sources.bank.table_questions import read_tables
from tieout.sources.bank.table_words import OF_A_BUSINESS, OF_OTHER_TABLES, plain
from tieout.sources.intake import Intake
from tieout.sources.source import CERTAIN, Claim, Source

_START = 2**16  # So many characters show a file's format.
_EVIDENCE_OF_A_TABLE = 3  # A date, a text and an amount. A list of invoices has more, and so wins.


class Bank(Source):
    name = "bank"
    layouts = (*formats.TITLES, tables.TITLE)
    may_be_certain = True

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        wanted = plain_name(intake.settings_of(file).layout or "")
        for title in self.layouts:
            if plain_name(title) == wanted:
                return Claim(file, title, CERTAIN)
        if is_text(file):
            start, _ = _text_of(file, intake, _START)
            if format_ := formats.format_of(start):
                return Claim(file, format_, CERTAIN)
        table = open_table(file, intake)
        return _claim_on(table) if table else None

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        found: dict[TableFile, BankFile] = {}
        opened: list[Table] = []
        for claim in claims:
            with intake.problems.collecting():
                file, settings = claim.file, intake.settings_of(claim.file)
                if claim.layout == tables.TITLE:
                    table = _open(file, intake)
                    _check_currency(table)
                    opened.append(table)
                else:
                    text, encoding = _text_of(file, intake)
                    reading = Reading(file.name, "text", claim.layout, encoding)
                    read = formats.read_statements(text, reading, settings, file.section())
                    found[file] = _with_accounts(read, settings, intake)
        for table, read in read_tables(opened, intake.problems).items():
            found[table.file] = _with_accounts(read, table.settings, intake)
        files = [found[claim.file] for claim in claims if claim.file in found]
        if not intake.problems.count:
            hand_over(files, intake)
        return [file.reading for file in files]


def _claim_on(table: Table) -> Claim | None:
    """A table is claimed by the settings for its shape, by its header, or last and least by its content."""
    file, header = table.file, table.header
    if len(table.sections) > 1:
        return Claim(file, tables.TITLE, CERTAIN)
    if any(OF_OTHER_TABLES.fullmatch(plain(name)) for name in header.names):
        return None
    roles = table.named_roles
    if names_date_and_amount(roles) and roles.keys() & set(WORDS):
        return Claim(file, tables.TITLE, _EVIDENCE_OF_A_TABLE, is_general=True)
    if header.has(OF_A_BUSINESS) or not (header.rows or names_date_and_amount(roles)):
        return None
    # No processor's export and no list of invoices has mostly negative amounts.
    spent = [any(cell.startswith("-") and is_figure(cell) for cell in cells) for cells in header.rows]
    if 2 * sum(spent) > len(spent):
        return Claim(file, tables.TITLE, 0, is_general=True)
    # With a date, a text and one amount, it yields only to a layout of which it has more than those.
    taken = {at for role, found in roles.items() if role not in WORDS for at in found}
    has_text = any(kind == "other" and at not in taken for at, kind in enumerate(header.kinds))
    amounts = {at for at, kind in enumerate(header.kinds) if kind == "amount"} or set(roles.get("amount", ()))
    evidence = _EVIDENCE_OF_A_TABLE if has_text and len(amounts) == 1 else 0
    return Claim(file, tables.TITLE, evidence, ("a usual header",), is_general=True, is_last_resort=True)


def could_be_read_as_a_table(file: TableFile, intake: Intake) -> bool:
    """Whether it would be read, or asked about, if the settings gave it this layout."""
    try:
        tables.read_table(_open(file, intake))
    except UnclearError:
        return True
    except InputError:
        return False
    return True


def _open(file: TableFile, intake: Intake) -> Table:
    if table := open_table(file, intake):
        return table
    raise InputError(
        Problem(
            file.name,
            "has no row with a date and an amount",
            "Download it again, or correct its `layout` in the settings.",
        )
    )


def _text_of(file: TableFile, intake: Intake, size: int = -1) -> tuple[str, str]:
    """The file's text, and the encoding that it had."""
    path, encoding = intake.files.as_utf8(file, file.section(), intake.settings_of(file))
    with path.open(encoding="utf-8-sig") as text:
        return text.read(size), encoding


def _check_currency(table: Table) -> None:
    if table.usual_currency not in CURRENCIES:
        found = f"its default {shown(table.usual_currency)} is not a currency"
        raise InputError(Problem(table.file.name, found, "Write a code such as EUR."))


def _with_accounts(found: BankFile, settings: SourceSettings, intake: Intake) -> BankFile:
    given = settings.account
    for statement in found.statements:
        own = tidy_name(statement.account)
        statement.account, statement.is_named_by_settings = own or given or "", bool(given and not own)
    intake.warn(*found.doubts)
    intake.caveat(*found.caveats)
    return found


SOURCE = Bank()
