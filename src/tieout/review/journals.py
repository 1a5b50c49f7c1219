"""A month's journal in the form that the firm's package imports, and its workbook."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from msgspec.structs import astuple

from tieout.books.journal import JournalLine
from tieout.closing.files import BEANCOUNT, CATCH_UP_JOURNAL, JOURNAL, WORKBOOK
from tieout.closing.outputs.journals import NumberedLine, write_for_quickbooks, write_for_xero
from tieout.closing.run import chosen_outputs, run_close
from tieout.errors import InputError, Problem
from tieout.model.roles import ROLES, Role, given_name, given_names
from tieout.outputs.csv import restored_text
from tieout.review.month import Month
from tieout.settings import Chart
from tieout.workspace import Workspace

PACKAGES = {"xero": "Xero", "quickbooks": "QuickBooks Online", "beancount": "Beancount"}


def journal_files(root: Path, month: Month, package: str, scratch: Path) -> list[Path]:
    """Those that the close wrote for the package, or else the same in `scratch`."""
    pattern = BEANCOUNT if package == "beancount" else f"journal*_{package}*.csv"
    if written := sorted(month.folder.glob(pattern)):
        return written
    if month.is_draft:
        _close_again(root, month, scratch, package=package)
    elif package == "beancount":
        found = "This month was signed with no file for Beancount, and one cannot be made from its journal"
        raise InputError(Problem("", found, "Choose Beancount when you sign."))
    else:
        chart = Workspace.at(root).settings.accounts
        lines = {file: _saved_lines(month, file, chart) for file in (JOURNAL, CATCH_UP_JOURNAL) if month.has(file)}
        if package == "xero":
            write_for_xero(lines, chart, month.currency, scratch)
        else:
            write_for_quickbooks(lines, scratch)
    return sorted(scratch.glob(pattern))


def draft_workbook(root: Path, month: Month, scratch: Path) -> Path:
    _close_again(root, month, scratch, xlsx=True)
    return scratch / WORKBOOK


def _close_again(root: Path, month: Month, folder: Path, *, package: str | None = None, xlsx: bool = False) -> None:
    space = Workspace.at(root, folder)
    run_close(space, month.period, chosen_outputs(package, xlsx=xlsx))


def _saved_lines(month: Month, file: str, chart: Chart) -> list[NumberedLine]:
    """A line keeps the account that it was signed with. One that had no code then gets today's."""
    rows, lines = month.rows_of(file), []
    selectors = month.manifest.details.get("postings_of_lines", {}).get(file) or [{}] * len(rows)
    signed_codes = {code for given in astuple(month.chart) for code in given_names(given)}
    for row, selector in zip(rows, selectors, strict=True):
        account, description = restored_text(row["account"]), restored_text(row["description"])
        role, holder = _role_of(account, selector)
        code = account if account.casefold() in signed_codes else given_name(chart, role, holder)
        amount = Decimal(row["debit"]) if row["debit"] else -Decimal(row["credit"])
        line = JournalLine(date.fromisoformat(row["date"]), "", role, holder, description, amount, selector)
        lines.append(NumberedLine(line, row["journal"], account, code))
    return lines


def _role_of(account: str, selector: dict[str, str]) -> tuple[Role, str]:
    """A close of format 1 does not say, but an account with no code has its role's usual name."""
    if selector:
        return ROLES[selector["journal_role"]], selector["journal_holder"]
    if account.endswith(" clearing"):
        return ROLES["clearing"], account.removesuffix(" clearing")
    by_usual_name = {role.usual_name: role for role in reversed(ROLES.values())}
    return by_usual_name.get(account, ROLES["decided"]), account
