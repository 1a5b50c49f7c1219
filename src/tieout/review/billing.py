"""Drafting invoices in the review: the books to draft from, and the invoices that hold placements back."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tieout.billing.book.contract import EXTRACT
from tieout.billing.drafts.formats import FORMATS
from tieout.billing.drafts.last_run import LastRun
from tieout.billing.drafts.run import HELD_BACK
from tieout.deciding.proposals import Proposal
from tieout.deciding.trial import trying
from tieout.model.decisions import BILL_AGAIN, LINK
from tieout.outputs.csv import restored_text
from tieout.outputs.model import Cell, Table
from tieout.review.file_state import known_digest
from tieout.sources.downloads import find_downloads
from tieout.workspace import Workspace

_ROWS_SHOWN = 200
_AMOUNT = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,4})?")
_HEADINGS = {
    "ContactName": "Client", "Customer": "Client", "client_name": "Client", "placement_id": "Placement",
    "InvoiceNumber": "Invoice", "InvoiceNo": "Invoice", "InvoiceDate": "Date", "Description": "For",
    "ItemDescription": "For", "UnitAmount": "Amount", "ItemAmount": "Amount", "fee": "Fee", "invoices": "Invoices",
    "why": "Why",
}  # fmt: skip
_DECISIONS = {"earlier_invoices": LINK, "same_amount": LINK, "other_invoice": LINK, "invoiced_before": BILL_AGAIN}


class Question(NamedTuple):
    """An invoice on which a decision would let `bill` go on."""

    invoice: str
    word: str
    account: str
    placements: list[str]  # Those that it is likely to be for.
    suggestion: str  # The one placement, where neither has another likely partner.


def books_near(root: Path) -> list[str]:
    """The extracts in the workspace, or in the folder where `extract` puts them unless told otherwise."""
    found = [*root.glob(EXTRACT), *root.glob(f"*/{EXTRACT}"), *root.glob(f"sources/**/{EXTRACT}")]
    found += [*root.parent.glob(f"output/{EXTRACT}"), *Path.cwd().glob(f"output/{EXTRACT}")]
    return list(dict.fromkeys(map(str, found)))


def changed_since(run: LastRun, folder: Path, space: Workspace) -> list[str]:
    """The names of the files that would now be read otherwise."""
    read = {(folder / name).resolve(): digest for name, digest in run.read.items()}
    files = find_downloads(space.sources_dir, space.settings.sources).files
    downloads = [(space.sources_dir / file.name).resolve() for file in files]
    return sorted(path.name for path in {*read, *downloads} if known_digest(path) != read.get(path))


def questions_of(run: LastRun) -> list[Question]:
    holding = defaultdict(list)
    for held in run.held_for_invoices:
        for invoice in held.invoices if held.reason in _DECISIONS else ():
            holding[invoice].append(held)
    questions = {}
    for invoice, (first, *others) in holding.items():
        is_plain = not others and len(first.invoices) == 1 and first.reason in ("earlier_invoices", "same_amount")
        placements = [held.placement_id for held in (first, *others)]
        suggestion = first.placement_id if is_plain else ""
        questions[invoice] = Question(
            invoice, _DECISIONS[first.reason], first.client_name or "", placements, suggestion
        )
    for account in run.held_accounts:
        for invoice in account.invoices:
            questions.setdefault(invoice, Question(invoice, LINK, account.client_name, [], ""))
    return list(questions.values())


def decide_for_billing(root: Path, book: Path, proposals: Sequence[Proposal]) -> None:
    """Call it in a turn."""
    with trying(Workspace.at(root), proposals) as trial:
        trial.bill(book)
        trial.keep()


def files_of(run: LastRun, folder: Path) -> dict[str, Table]:
    """The drafts and the placements that were held back, by the names of their files."""
    titles = dict.fromkeys(FORMATS[run.format].files_in(folder), f"Drafts for {FORMATS[run.format].title}")
    titles |= {HELD_BACK: "Held back"} if (folder / HELD_BACK).is_file() else {}
    return {name: _start_of(folder / name, title) for name, title in titles.items()}


def _start_of(path: Path, title: str) -> Table:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.reader(file)
        header = [name.lstrip("*") for name in next(reader, [])]
        shown = {place: _HEADINGS[name] for place, name in enumerate(header) if name in _HEADINGS}
        rows = [
            [_as_shown(cell, shown[place]) for place, cell in enumerate(row) if place in shown]
            for row in islice(reader, _ROWS_SHOWN)
        ]
        return Table(title, list(shown.values()), rows, total_rows=len(rows) + sum(1 for _ in reader))


def _as_shown(cell: str, heading: str) -> Cell:
    return Decimal(cell) if heading in ("Amount", "Fee") and _AMOUNT.fullmatch(cell) else restored_text(cell)
