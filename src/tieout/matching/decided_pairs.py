"""What people decided about payouts, transfers and their lines: `pair` and `opening`."""

from collections.abc import Container, Iterable, Sequence
from decimal import Decimal

from tieout.matching.cash_rows import CashRow
from tieout.model.cash_kinds import PAYOUT
from tieout.model.decisions import ALLOCATE, OPENING, PAIR, Decision, Decisions
from tieout.model.keys import digest_in

_MOST_CHARGED = Decimal("0.1")  # The part of a payment that banks on its way can be believed to have kept.


def decided_pairs(rows: Sequence[CashRow], decisions: Decisions) -> list[tuple[CashRow, CashRow]]:
    """Each row that a person paired, and the line on which it arrived. A decision may name them in either order."""
    by_digest = {row.digest: row for row in rows}
    other_ends: dict[CashRow, CashRow] = {}
    pairs = []
    for decision in decisions.of(PAIR):
        one, other = by_digest.get(digest_in(decision.key)), by_digest.get(digest_in(decision.to))
        if not (one and other):
            continue
        sent, line = sorted((one, other), key=lambda row: (row.is_at_bank, row.amount))
        _check_pair(decision, sent, line)
        if other_ends.get(sent, line) != line or other_ends.get(line, sent) != sent:
            raise decision.refusal("this payout or its bank line is paired already", "Undo one of the two decisions.")
        other_ends |= {sent: line, line: sent}
        pairs.append((sent, line))
        decisions.applied.add(decision)
    return pairs


def opening_lines(rows: Iterable[CashRow], decisions: Decisions, paired: Container[str]) -> set[str]:
    """The digests of the lines that settle something from before the start. `paired` has those of decided pairs."""
    lines = {row.digest for row in rows if row.is_at_bank}
    allocated = {digest_in(decision.key) for decision in decisions.of(ALLOCATE)}
    found = set()
    for decision in decisions.of(OPENING):
        if (digest := digest_in(decision.key)) not in lines:
            decisions.why_not[decision] = "it needs the key of a whole bank line, as `explain FILE:LINE` gives"
        elif digest in paired or digest in allocated:
            raise decision.refusal("this line is paired or allocated too", "Undo one of the two decisions.")
        else:
            found.add(digest)
            decisions.applied.add(decision)
    return found


def is_less_a_charge(sent: Decimal, arrived: Decimal) -> bool:
    """Whether a bank's charge could make the one of the other. Each is signed as its own account has it."""
    return 0 < -(sent + arrived) <= abs(sent) * _MOST_CHARGED


def role_of_difference(sent: CashRow, line: CashRow) -> str:
    """Where the difference between a pair's values is posted."""
    if sent.currency != line.currency or sent.amount == -line.amount:
        return "exchange_differences"
    return "fees" if is_less_a_charge(sent.amount, line.amount) else "suspense"


def _check_pair(decision: Decision, sent: CashRow, line: CashRow) -> None:
    if not line.is_at_bank or (sent.account, sent.currency) == (line.account, line.currency):
        found = f"{sent.at} and {line.at} are not a transaction of one account and a bank line of another"
        raise decision.refusal(found, "Name the line on which the money arrived.")
    if (sent.kind == PAYOUT.name and line.day < sent.day) or line.amount * sent.amount >= 0:
        found = f"the line at {line.at} is earlier than the payout, or goes the other way"
        raise decision.refusal(found, "Name the line on which the payout arrived.")
