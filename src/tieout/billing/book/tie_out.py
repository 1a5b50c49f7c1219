"""The last check before publishing: the staged extract is read back from disk and added up."""

from collections.abc import Iterator
from decimal import Decimal, localcontext
from pathlib import Path

from msgspec.structs import asdict

from tieout.billing.book.assessment import Assessment, Subtotal
from tieout.billing.book.contract import Totals, read_totals, stream_charges
from tieout.errors import InputError, RunError
from tieout.money import EXACT, ZERO, to_cents, total


def tie_out(staged: Path, assessment: Assessment, placements_read: int) -> None:
    """Refuse a file whose rows do not come to the totals at its head, to the review's, and to what was read."""
    try:
        differences = [
            f"{name} is {stated}, but its rows come to {found}"
            for name, stated, found in _comparisons(staged, assessment, placements_read)
            if stated != found
        ]
    except InputError as error:
        differences = [f"the file just written {error.problems[0].found}"]
    if differences:
        raise RunError(f"The book does not tie: {'; '.join(differences)}. Please report this.")


def _comparisons(
    staged: Path, assessment: Assessment, placements_read: int
) -> Iterator[tuple[str, int | Decimal, int | Decimal]]:
    """Each figure's name, what is stated for it, and what the file's rows come to."""
    billable, held = _add_up(staged)
    row_count = billable.placements + held.placements
    from_rows = asdict(Totals(row_count, billable.placements, held.placements, to_cents(billable.fees)))
    for key, stated in asdict(read_totals(staged)).items():
        yield key, stated, from_rows[key]
    yield "the count of placements read and not retired", placements_read - assessment.retired.count, row_count
    billable_accounts = [account for account in assessment.accounts.values() if not account.hold_reason]
    held_accounts = [account for account in assessment.accounts.values() if account.hold_reason]
    yield "the billable total by account", total(account.fees for account in billable_accounts), billable.fees
    yield "the total on hold", total(account.fees for account in held_accounts), held.fees


def _add_up(staged: Path) -> tuple[Subtotal, Subtotal]:
    """Add up the billable rows, and those on hold."""
    billable, held = Subtotal(), Subtotal()
    with localcontext(EXACT):
        for charges in stream_charges(staged):
            billable_fees = [charge.fee_amount for charge in charges if charge.billable]
            held_fees = [charge.fee_amount for charge in charges if not charge.billable]
            billable.add(len(billable_fees), sum(filter(None, billable_fees), ZERO))
            held.add(len(held_fees), sum(filter(None, held_fees), ZERO))
    return billable, held
