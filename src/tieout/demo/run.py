"""The demo: extract the book from a sandbox, reconcile the revenue, and match the two."""

from pathlib import Path

from tieout.book.contract import EXTRACT
from tieout.book.run import ExtractResult, extract
from tieout.demo.company import write_tables
from tieout.errors import InputError, Problem
from tieout.json_writer import write_json
from tieout.receivables.bill_to_cash.run import match
from tieout.receivables.bill_to_cash.summary import MatchResult
from tieout.revenue.result import ReconcileResult
from tieout.revenue.run import reconcile
from tieout.sandbox.server import serve
from tieout.sandbox.tenant import make_tenant
from tieout.settings import FILE_NAME

_SETTINGS = """\
# The workspace of `tieout demo`. Everything in it is made up, and the next demo writes it anew.

[segments]
platinum = 100000
gold = 50000
"""


def run_demo(folder: Path) -> tuple[ExtractResult, ReconcileResult, MatchResult]:
    settings, snapshot = folder / FILE_NAME, folder / "account_book.json"
    is_demo = settings.is_file() and settings.read_bytes().startswith(_SETTINGS.partition("\n")[0].encode())
    if not is_demo and folder.is_dir() and any(not each.name.startswith(".") for each in folder.iterdir()):
        raise InputError(Problem(str(folder), "holds files that are not the demo's", "Name a new or empty folder."))
    tenant = make_tenant(400)
    folder.mkdir(parents=True, exist_ok=True)
    settings.write_text(_SETTINGS, encoding="utf-8")
    write_json(snapshot, tenant.snapshot())
    write_tables(tenant, folder / "in")
    with serve(tenant) as sandbox:
        book = extract(
            folder / "out",
            base_url=sandbox.url,
            client_id=sandbox.client_id,
            client_secret=sandbox.client_secret,
            snapshot=snapshot,
            config=settings,
            xlsx=True,
        )
    return book, reconcile(folder, xlsx=True), match(folder, book=folder / "out" / EXTRACT)
