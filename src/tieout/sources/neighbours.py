"""Reports and exports that look like something that we read, and are not. Each is refused by its name.

A general reader would take a ledger for a bank's table, or an aged debtors report for the invoices, and the close would
count their money again. So this table is asked first. It yields to a vendor's own layout, and to the setting `layout`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from tieout.errors import InputError, Problem
from tieout.reading.headers import plain_name
from tieout.reading.part import TableFile
from tieout.reading.schema import DOWNLOAD, Column, Schema
from tieout.settings import setting_advice, source_section
from tieout.sources.intake import Intake

_ROWS_TO_SEARCH = 20


class Neighbour(NamedTuple):
    """Any one of its marks tells it. Titles and headers are matched as plain names: lower case, letters and digits."""

    name: str
    instead: str
    headers: Sequence[str] = ()  # Each has patterns, with spaces between, that must all fit cells of one row.
    title: str = ""  # A pattern for a cell that stands alone in a row above the table.
    id_prefix: str = ""  # A pattern for what a column `id` has before its underscore.
    only_with: str = ""  # A pattern that some cell must fit too, where a bank's table could have those headers.


_STATEMENT = "Download the statement from the bank itself, and the sales invoices from the accounting package."
_INVOICES = "Download the list of sales invoices instead, with the paid ones too."
_BALANCE_REPORT = "Download the three files of Stripe's Balance report instead: summary, itemized activity and payouts."
_OWN_TABLES = "To count its sales, give them as your own tables, in the folder in/."
_QUICKBOOKS = "(transaction)?type num"
_DEBIT_AND_CREDIT = "debit(yeartodate|ytd|month)? credit(yeartodate|ytd|month)?"

NEIGHBOURS = (
    Neighbour(
        "a trial balance",
        "Only a close reads one, and only with columns Debit and Credit, or those of the year to date.",
        ["account(code|name)? (debityeartodate|ytddebit) (credityeartodate|ytdcredit)"],
        "trialbalance(bydaterange|bymonth|report)?",
    ),
    Neighbour(
        "a journal report",
        _STATEMENT,
        [
            f"{_QUICKBOOKS} fullname|account(name|fullname)? debit credit",
            f"journal(id|no|number) account(code|name)? {_DEBIT_AND_CREDIT}",
        ],
        "journal(report)?",
    ),
    Neighbour(
        "a general ledger",
        _STATEMENT,
        [
            f"{_QUICKBOOKS} splitaccount",
            f"{_QUICKBOOKS} (item)?split(account)?|distributionaccount balance",
            "date source reference debit credit accountcode|relatedaccount",
            # Only books say which other account, of their own chart, each line went to.
            "debit|soll credit|haben gk(beschreibung)?|(contra|offset)account(code|name)?",
            "(konto|kt)soll|sollkonto|debitaccountcode (konto|kt)haben|habenkonto|creditaccountcode",
            "gegenkonto.* buschlüssel|steuerschlüssel|mwstcode",
        ],
        "generalledger(detail|summary|report)?|transactiondetailbyaccount",
    ),
    Neighbour(
        "a general ledger, or its account transactions",
        _STATEMENT,
        ["date source reference debit|runningbalance"],
        only_with="accounttransactions|fortheperiod.*|(receive|spend)money|manualjournal|(receiv|pay)able(invoice|payment)",
    ),
    Neighbour(
        "an aged debtors report, or one of creditors",
        _INVOICES,
        ["3160(days)? 6190(days)?", "1month 2months 3months older"],
        "(a[rp]|accounts(receivable|payable))age?ing(summary|detail)?(report)?"
        "|aged(receivables|debtors|payables|creditors)(summary|details?|report|analysis)?",
    ),
    Neighbour("Stripe's export of customers", _BALANCE_REPORT, ["totalspend paymentcount"], id_prefix="cus"),
    Neighbour("Stripe's export of subscriptions", _BALANCE_REPORT, ["currentperiodendutc status"], id_prefix="sub"),
    Neighbour("Stripe's export of refunds", _BALANCE_REPORT, id_prefix="re|pyr"),
    Neighbour(
        "Stripe's export of disputes", _BALANCE_REPORT, ["disputecreatedutc disputeamount"], id_prefix="dp|du|pdp"
    ),
    Neighbour("Stripe's export of transfers", _BALANCE_REPORT, ["amountreversed destination"], id_prefix="tr"),
    Neighbour("Stripe's export of top-ups or collected fees", _BALANCE_REPORT, id_prefix="tu|fee"),
    Neighbour("Stripe's summary by category", "Download it itemized instead.", ["reportingcategory count gross net"]),
    Neighbour(
        "Square's export",
        f"It is not read yet. {_OWN_TABLES}",
        ["grosssales netsales", "depositid depositdate collected deposited"],
    ),
    Neighbour("Adyen's report", f"It is not read yet. {_OWN_TABLES}", ["pspreference"]),
    Neighbour("GoCardless's export", f"It is not read yet. {_OWN_TABLES}", [".*gocardlessfees?"]),
    Neighbour(
        "Wise's transaction history",
        "Download the statement of each balance instead, which has the running balance.",
        # Its rows are the same in every language.
        ["sourceamountafterfees", "(cardtransaction|balancetransaction|transfer)[0-9]+ completed in|out|neutral"],
    ),
)

# These only help to find the separator, and a workbook's sheet.
_COMMON_COLUMNS = Schema(DOWNLOAD, tuple(Column(name, "text") for name in ("date", "id", "amount", "debit", "total")))


def refuse_a_neighbour(file: TableFile, intake: Intake) -> None:
    try:
        part = intake.files.open_part(file, [_COMMON_COLUMNS], intake.settings_of(file))
    except InputError:
        return  # It is no table, which its reader will say better.
    rows = [*(cells for _, cells in part.title_rows), part.header.names, *part.first_rows()]
    if neighbour := next(_fitting([cells for cells in rows if any(cells)][:_ROWS_TO_SEARCH]), None):
        advice = setting_advice(source_section(file.name), "ignore", True, ("layout", "Bank table"))
        remedy = f"{neighbour.instead} Take this file out or pass it over, or else say what it really is. {advice}"
        raise InputError(Problem(file.name, f"is {neighbour.name}", remedy))


def _fitting(rows: Sequence[list[str]]) -> Iterator[Neighbour]:
    """Those that its title names, and then those that its header or its ids do."""
    names = [[plain_name(cell) for cell in cells if cell] for cells in rows]
    titles = [cells[0] for cells in takewhile(lambda cells: len(cells) < 3, names) if len(cells) == 1]
    for neighbour in NEIGHBOURS:
        if neighbour.title and any(re.fullmatch(neighbour.title, title) for title in titles):
            yield neighbour
    first_id = _first_id(rows)
    for neighbour in NEIGHBOURS:
        has_its_id = neighbour.id_prefix and re.fullmatch(f"({neighbour.id_prefix})_[0-9A-Za-z_]+", first_id)
        has_its_header = any(_has_all(cells, header) for header in neighbour.headers for cells in names)
        if has_its_id or (has_its_header and any(_has_all(cells, neighbour.only_with) for cells in names)):
            yield neighbour


def _has_all(cells: Sequence[str], patterns: str) -> bool:
    return all(any(re.fullmatch(pattern, cell) for cell in cells) for pattern in patterns.split())


def _first_id(rows: Sequence[list[str]]) -> str:
    """Only under a header that is like Stripe's, since any system may give its ids a prefix."""
    for header, row in pairwise(rows):
        names = [plain_name(cell) for cell in header]
        if "id" in names[: len(row)] and any(name.endswith("utc") or name == "created" for name in names):
            return row[names.index("id")]
    return ""
