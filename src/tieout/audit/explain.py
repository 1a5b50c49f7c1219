"""Why an id came to its figure, from the published files of the last run."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tieout import progress
from tieout.audit.explain_books import explain_books, explain_postings
from tieout.audit.explain_cash import CloseExplainer
from tieout.audit.explain_revenue import RevenueExplainer
from tieout.audit.explain_sales import explain_sales
from tieout.audit.saved import SavedRun, has_reconciliation, run_folders
from tieout.audit.saved_close import SavedClose, closes_in
from tieout.billing.book.contract import EXTRACT
from tieout.billing.book.explain import explain_book
from tieout.closing.signatures.chain import is_signed
from tieout.engines.duck import open_duck
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, shown
from tieout.outputs.model import Explanation
from tieout.settings import OptionalPath, workspace_root

log = logging.getLogger(__name__)


def explain(id: str, workspace: OptionalPath = None, *, output_dir: OptionalPath = None) -> list[Explanation]:
    """All that `id` names in the last runs of a workspace, or in `output_dir`.

    That may be a customer, alias, order, payment, refund, chargeback, placement or account. In a close it
    may also be a payout, an invoice, an exception's key, or the `file:line` of any row. What the last close lacks is
    looked for in the signed ones. An id that names nothing is an InputError.
    """
    id = id.strip().encode(errors="replace").decode()
    folders = [Path(output_dir)] if output_dir else run_folders(workspace_root(workspace))
    revenue = next(filter(has_reconciliation, folders), None)
    book = next((folder for folder in folders if (folder / EXTRACT).is_file()), None)
    closes = closes_in(Path(output_dir) if output_dir else workspace_root(workspace))
    close = next(iter(closes), None)
    if not (revenue or close or book):
        remedy = "Run tieout close, reconcile or extract first, or name the folder with --out."
        raise InputError(Problem(str(folders[0]), "holds no run", remedy))
    found: list[Explanation] = []
    progress.report("Looking for the id", 0, 1)
    if revenue:
        with open_duck() as engine:
            found += RevenueExplainer(engine, SavedRun(revenue)).explain(id)
    if close:
        found += _in_close(close, id)
    found += explain_book(book, id) if book else []
    if not found and (signed := _signed_close_with(id, closes[1:])):  # The last run may have left its export unread.
        found = _in_close(signed, id)
    if not found:
        remedy = "Ids are exact: mind letter case and leading zeros."
        raise InputError(
            Problem(str(revenue or close or book), f"nothing in the last run has the id {shown(id)}", remedy)
        )
    return found


def _in_close(folder: Path, id: str) -> list[Explanation]:
    with open_duck() as engine:
        saved = SavedClose(folder)
        found = [*CloseExplainer(engine, saved).explain(id), *explain_sales(engine, saved, id)]
        found += explain_books(engine, saved, id)
        found = found or list(explain_postings(engine, saved, id))
    if found:
        log.info("Close: %s", folder)
    return found


def _signed_close_with(id: str, closes: Sequence[Path]) -> Path | None:
    """The first of them in whose own period a movement has that id, sale, customer or payout."""
    names_it = f"{literal(id)} in (id, cash_id, order_id, canonical_customer_id, payout_id)"
    with open_duck() as engine:
        for folder in filter(is_signed, closes):
            if any(engine.count_rows(f"({SavedClose(folder).movements()})", [f"is_in_period and {names_it}"])):
                return folder
    return None
