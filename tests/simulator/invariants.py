"""The two things that must hold. Each gives what is wrong, in words, and nothing when it holds."""

from dataclasses import replace
from decimal import Decimal

from simulator.life import LEDGER, Firm, Trouble
from simulator.mishaps import Scene
from simulator.product import Answer
from simulator.true_books import true_figures


def a_signed_month_is_true(scene: Scene, answer: Answer) -> list[str]:
    if not answer.is_signed:
        return []
    true, signed = true_figures(_as_opened(scene), scene.month), answer.figures
    return [
        f"{name} was signed as {signed.get(name, 0)}, and is {true.get(name, 0)}"
        for name in sorted(true.keys() | signed.keys())
        if true.get(name) != signed.get(name)
    ]


def true_downloads_sign(scene: Scene, answer: Answer, troubles: list[Trouble]) -> list[str]:
    """The open exceptions must be the firm's undecided `troubles`, and with none the month must be signed."""
    raised = [trouble_of(exception, troubles) for exception in answer.exceptions]
    faults = [
        f"the firm has no such exception: {exception['kind']}: {exception['what']}"
        for exception, trouble in zip(answer.exceptions, raised, strict=True)
        if not trouble
    ]
    faults += [f"no exception for {trouble}" for trouble in troubles if trouble.is_certain and trouble not in raised]
    if not answer.is_signed and not answer.exceptions:
        faults.append(f"it was refused: {answer.refusal}")
    if answer.is_signed and LEDGER in scene.firm.layouts and answer.ledger != "ties":
        faults.append(f"the Ledger proof does not tie: {answer.ledger}")
    return faults


def trouble_of(exception: dict[str, str], troubles: list[Trouble]) -> Trouble | None:
    size = abs(Decimal(exception["amount"] or 0))
    alike = [trouble for trouble in troubles if trouble.amount == size]
    return max(alike, key=lambda trouble: str(trouble.day) in exception["what"], default=None)


def _as_opened(scene: Scene) -> Firm:
    """Money that left before the start, and before the files, is no opening item: it arrives against `opening`."""
    firm = scene.firm
    in_files = [row for file in scene.first_files or scene.files if file.account in firm.at_birth for row in file.rows]
    shown = {(row.account, payout) for row in in_files for payout in (row.payout, row.failed_payout)}
    sent = [row for row in firm.rows if row.kind in ("payout", "transfer") and row.amount < 0 and row.day < firm.start]
    unseen = {row.payout for row in sent if (row.account, row.payout) not in shown}
    lines = {row.id for row in firm.rows_of(*firm.banks) if row.payout in unseen}
    lines |= {row.id for row in firm.rows if row.failed_payout in unseen}
    ends = lines | {row.id for row in sent if row.payout in unseen}
    return replace(firm, rows=[replace(row, kind="opening") if row.id in ends else row for row in firm.rows])
