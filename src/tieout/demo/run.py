"""The demo: reconcile last year, bill from the book, sign February, and leave March with something to decide."""

import shutil
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from tieout.billing.bill_to_cash.run import match
from tieout.billing.bill_to_cash.summary import MatchResult
from tieout.billing.book.contract import EXTRACT
from tieout.billing.book.run import ExtractResult, extract
from tieout.billing.drafts.given_numbers import STORE
from tieout.billing.drafts.run import BillResult, bill
from tieout.closing.files import CLOSES, REGISTER, WITHDRAWN
from tieout.closing.result import CloseResult
from tieout.closing.run import close
from tieout.demo.last_year import note_new_names, write_tables
from tieout.demo.this_year import DOWNLOADS, Firm
from tieout.errors import InputError, Problem, RunError
from tieout.json_writer import write_json
from tieout.model.decisions import DECISIONS_FILE
from tieout.model.period import Span
from tieout.reconciliation.result import ReconcileResult
from tieout.reconciliation.run import reconcile
from tieout.sandbox.months import move_on
from tieout.sandbox.server import serve
from tieout.sandbox.tenant import Tenant, make_tenant
from tieout.settings import FILE_NAME
from tieout.sources import downloads

FEBRUARY, MARCH = Span(date(2026, 2, 1), date(2026, 2, 28)), Span(date(2026, 3, 1), date(2026, 3, 31))
CONTROLLER = "The demo"
FEBRUARY_TRIAL_BALANCE, MARCH_TRIAL_BALANCE = "trial-balance.csv", "trial-balance-march.csv"

_SNAPSHOT = "account_book.json"
_SETTINGS = """\
# The workspace of `tieout demo`. Everything in it is made up, and the next demo writes it anew.

[company]
name = "Meridian Talent Group"

[close]
orders_table = "other money"   # in/ has last year's billing, and the accounting package this year's

[accounts]
bank = "090"
receivables = "610"
clearing = { stripe = "615" }
in_transit = "616"
holding = "815"
fees = "404"

[bill]
next_number = "INV-2001"

[segments]
platinum = 100000
gold = 50000
"""


class Story(NamedTuple):
    last_year: ReconcileResult
    book: ExtractResult
    billed: list[BillResult]
    signed: CloseResult
    draft: CloseResult
    matched: MatchResult


def run_demo(folder: Path) -> Story:
    _clear(folder)
    tenant, firm, sources = make_tenant(400), Firm(FEBRUARY.first), folder / downloads.FOLDER
    (folder / FILE_NAME).write_text(_SETTINGS, encoding="utf-8")
    write_json(folder / _SNAPSHOT, tenant.snapshot())
    write_tables(tenant, folder / "in")

    _, billed_in_february = _extract_and_bill(tenant, folder, FEBRUARY)
    firm.trade(billed_in_february.drafts, FEBRUARY)
    firm.download(sources, FEBRUARY.last)
    firm.general_ledger(FEBRUARY.last).write_trial_balance(sources / FEBRUARY_TRIAL_BALANCE, FEBRUARY.last)
    signed = _sign(folder, "2026-02")

    book, billed_in_march = _extract_and_bill(tenant, folder, MARCH)
    firm.trade(billed_in_march.drafts[:-1], MARCH)  # One draft is never raised.
    firm.run_into_trouble(MARCH)
    firm.download(sources, MARCH.last)
    # Left beside the workspace's downloads, to be added last: it ties once the month is rightly decided.
    firm.general_ledger(MARCH.last).write_trial_balance(folder / MARCH_TRIAL_BALANCE, MARCH.last)
    draft = close(folder, period="2026-03", xlsx=True)
    last_year = reconcile(folder, xlsx=True)
    matched = match(folder, book=folder / "out" / EXTRACT)
    return Story(last_year, book, [billed_in_february, billed_in_march], signed, draft, matched)


def _extract_and_bill(tenant: Tenant, folder: Path, month: Span) -> tuple[ExtractResult, BillResult]:
    move_on(tenant)
    note_new_names(tenant, folder / "in")
    with serve(tenant) as sandbox:
        book = extract(
            folder / "out",
            base_url=sandbox.url,
            client_id=sandbox.client_id,
            client_secret=sandbox.client_secret,
            snapshot=folder / _SNAPSHOT,
            config=folder / FILE_NAME,
            xlsx=True,
        )
    return book, bill(folder, book=folder / "out" / EXTRACT, format="xero", date=month.first + timedelta(days=1))


def _sign(folder: Path, period: str) -> CloseResult:
    signed = close(folder, period=period, sign=CONTROLLER)
    if not signed.close_dir:
        raise RunError(f"The demo's month could not be signed. {' '.join(signed.reasons_not_signed)}")
    return signed


def _clear(folder: Path) -> None:
    """Make way for a new demo, but only where nothing is anyone's own."""
    settings = folder / FILE_NAME
    is_demo = settings.is_file() and settings.read_bytes().startswith(_SETTINGS.partition("\n")[0].encode())
    others = [*folder.glob("[!.]*")] if not is_demo else []
    ours = {*DOWNLOADS, FEBRUARY_TRIAL_BALANCE, MARCH_TRIAL_BALANCE}
    others += [path for path in folder.glob(f"{downloads.FOLDER}/[!.]*") if path.name not in ours]
    if others:
        raise InputError(Problem(str(folder), "holds files that are not the demo's", "Name a new or empty folder."))
    for name in downloads.FOLDER, "out", WITHDRAWN, f"{CLOSES}/2026-02", f"{CLOSES}/2026-03":
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in DECISIONS_FILE, STORE, f"{CLOSES}/{REGISTER}":
        (folder / name).unlink(missing_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
