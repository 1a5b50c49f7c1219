"""Why a placement or an account bills or is held. Only published files are read, so a failed run changes nothing."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import asdict

from tieout.billing.book.contract import EXTRACT, JOB, stream_rows
from tieout.billing.book.published import PublishedReview, open_published
from tieout.billing.book.review import REVIEW
from tieout.billing.book.rules import AccountVerdict
from tieout.errors import InputError, Problem, disk_errors, shown
from tieout.manifest import manifest_path
from tieout.outputs.model import Explanation


def explain_book(folder: Path, id: str) -> list[Explanation]:
    with disk_errors():
        # A copy of the extract alone, put in a workspace for `match`, is no run.
        if not ((folder / REVIEW).exists() or manifest_path(folder, JOB).exists()):
            return []
        return list(_explanations(folder, id.encode(errors="replace").decode(), open_published(folder)))


def _explanations(folder: Path, id: str, review: PublishedReview) -> Iterator[Explanation]:
    verdicts = [*review.holds.by_account, *review.billable.by_account, *review.accounts_without_placements]
    accounts = {account.client_id: account for account in verdicts}
    rows = list(stream_rows(folder / EXTRACT, containing=msgspec.json.encode(id)))
    when = {"read_at": f"{review.read.started_at:%Y-%m-%d %H:%M:%S} UTC"}
    for row in rows:
        account = accounts.get(row.client_id)
        if not account or row.billable == bool(account.hold_reason):
            raise InputError(Problem(str(folder), f"{EXTRACT} and {REVIEW} disagree", "Run the extract again."))
        if row.placement_id == id:
            facts = asdict(row) | {"hold_reason": account.hold_reason, "account_status": account.status} | when
            no_fee = " It has no fee yet." if row.fee_amount is None else ""
            yield Explanation("placement", id, _in_words(account, "its account") + no_fee, facts)
    if id in review.retired_placements:
        yield Explanation("placement", id, "Not on the book: it is deleted in Placemint.", {"billable": False} | when)
    if account := accounts.get(id):
        shown_keys = "placement_id", "candidate_name", "role_title", "stage", "fee_amount", "billable"
        its_rows = [{key: getattr(row, key) for key in shown_keys} for row in rows if row.client_id == id]
        facts = asdict(account) | {"billable": not account.hold_reason} | when
        yield Explanation("account", id, _in_words(account, "the account"), facts, its_rows)


def _in_words(account: AccountVerdict, subject: str) -> str:
    match account.hold_reason:
        case None:
            return f"Billable: {subject} is in Placemint, is not deleted, and has the status {shown(account.status)}."
        case "account_deleted":
            return f"On hold: {subject} is deleted in Placemint."
        case "account_inactive":
            return f"On hold: {subject} is inactive in Placemint."
        case "account_status_unknown":
            return f"On hold: {subject} has the status {shown(account.status)}, which is not a trading status."
        case "account_not_found":
            return f"On hold: {subject} is not in Placemint." if account.client_id else "On hold: it names no account."
