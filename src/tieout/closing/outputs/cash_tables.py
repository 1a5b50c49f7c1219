"""The close's tables of cash: its proofs, the bridge, the accounts, and the payouts with what they hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from decimal import Decimal

from tieout.books.payouts import STATUS_WORDS, Payout
from tieout.books.payouts import Status as PayoutStatus
from tieout.closing.build import Close
from tieout.closing.files import PAYOUTS
from tieout.closing.outputs.lists import payout_rows
from tieout.closing.result import figures_of
from tieout.model.cash_kinds import CASH_KINDS, FEE, PAYOUT
from tieout.model.proofs import Outcome, Proof
from tieout.money import amount_in, total
from tieout.outputs.fitting import DETAIL_ROWS, TABLE_DETAIL_ROWS
from tieout.outputs.model import Cell, Detail, OpeningRow, Status, Table, Tone, Waterfall, counted

_OUTCOME_TONES: dict[Outcome, Tone] = {"ties": "good", "differs": "bad", "unproved": "doubtful"}
_PAYOUT_TONES: dict[PayoutStatus, Tone] = {
    "arrived": "good", "in_transit": "plain", "missing": "bad", "failed": "bad", "unproved": "doubtful",
}  # fmt: skip
_CONTENTS_WORDS: dict[Outcome, str] = {"ties": "add up", "differs": "differ", "unproved": "unproved"}
_IN_A_PAYOUT = f"""(
    from saved_movements
    where paid_in is not null and not (kind = '{PAYOUT.name}' and payout_id is not distinct from paid_in)
)"""
_ROWS_OF_PAYOUTS = f"""
select account, paid_in, id, kind, day, coalesce(name, canonical_customer_id), amount, currency, file || ':' || line
from (from {_IN_A_PAYOUT} semi join opened_payouts using (account, paid_in))
left join (select canonical_customer_id, name from customer_totals) using (canonical_customer_id)
order by account_day, file, line, kind = '{FEE.name}', id
"""

Key = tuple[str, str]  # A payout's account and id.


def marked(outcome: Outcome) -> Status:
    return Status(outcome, _OUTCOME_TONES[outcome])


def outcome_of(proof: Proof) -> Status:
    return Status(f"{proof.outcome}, decided", "plain") if proof.acceptance else marked(proof.outcome)


def checklist(close: Close) -> Table:
    rows = [
        [proof.name, proof.subject, outcome_of(proof), proof.detail, proof.acceptance or proof.action]
        for proof in close.proofs
    ]
    note = "A proof ties only against a figure that someone else stated. Unproved means that no file gives one."
    return Table(
        "Checklist", ["Proof", "Of", "Outcome", "What it shows", "Next"], rows, note, on_phone=["Of", "Outcome"]
    )


def bridge(close: Close) -> Waterfall:
    first, *steps, last = close.bridge
    return Waterfall(
        "From cash collected to the bank",
        (first.label, first.amount),
        [(step.label, step.amount) for step in steps],
        (last.label, last.amount),
        subtotals={step.label for step in steps if step.is_subtotal},
    )


def accounts(close: Close) -> Table:
    columns = ["Account", "Currency", "Opening", "Money in", "Money out", "Closing", "Balance proof"]
    note = "Each is in its own currency, on its own days. A balance that no file states is blank."
    rows = [[*astuple(figures_of(account))[:-1], marked(account.outcome)] for account in close.accounts]
    on_phone = ["Currency", "Closing", "Balance proof"]
    return Table("Accounts", columns, rows, note, totalled=["Money in", "Money out"], on_phone=on_phone)


def payouts(close: Close, details: Sequence[Detail] = ()) -> Table:
    columns = ["Payout", "Account", "Day", "Amount", "Currency", "Status", "Its rows", "At the bank", "Bank line"]
    rows = []
    for index, (cells, payout) in enumerate(zip(payout_rows(close), close.payouts, strict=True)):
        cells[columns.index("Status")] = Status(STATUS_WORDS[payout.status], _PAYOUT_TONES[payout.status])
        cells[columns.index("Its rows")] = Status(_CONTENTS_WORDS[payout.contents], _OUTCOME_TONES[payout.contents])
        rows.append(OpeningRow(cells, details[index] if details else None))
    return Table("Payouts", columns, rows, full_list=PAYOUTS)


def payout_details(close: Close) -> list[Detail]:
    """For each payout, what it holds by kind, and the rows themselves as far as a page has room."""
    counts: dict[Key, int] = defaultdict(int)
    subtotals: dict[Key, list[tuple[str, Cell]]] = defaultdict(list)
    query = f"select account, paid_in, kind, currency, count(*), sum(amount) from {_IN_A_PAYOUT} group by all"
    by_kind = sorted(close.engine.rows(query), key=lambda row: (list(CASH_KINDS).index(row[2]), row[3]))
    for account, payout_id, kind, currency, count, amount in by_kind:
        counts[account, payout_id] += count
        subtotal = f"{amount_in(amount, currency)}, in {counted(count, 'row')}"
        subtotals[account, payout_id].append((CASH_KINDS[kind].title, subtotal))
    rows = _rows_of_payouts(close, counts)
    details = []
    for payout in close.payouts:
        key = _key(payout)
        facts = [
            ("File and line", payout.sent.location),
            *(subtotals[key] or [("Its rows", "None are itemised.")]),
        ]
        table = _contents(rows[key]) if key in rows else None
        details.append(Detail(facts, table, payout.sent.payout_id, lacks_rows=bool(counts[key]) and not table))
    return details


def _rows_of_payouts(close: Close, counts: dict[Key, int]) -> dict[Key, list[list[Cell]]]:
    """The rows of as many payouts as a page has room for, starting with those that differ."""
    opened, room = [], TABLE_DETAIL_ROWS
    for payout in sorted(close.payouts, key=lambda payout: payout.contents != "differs"):
        if 0 < counts[_key(payout)] <= min(DETAIL_ROWS, room):
            opened.append(_key(payout))
            room -= counts[_key(payout)]
    close.engine.load_rows("opened_payouts", {"account": "varchar", "paid_in": "varchar"}, opened)
    rows: dict[Key, list[list[Cell]]] = defaultdict(list)
    for account, payout_id, id_, kind, *cells in close.engine.rows(_ROWS_OF_PAYOUTS):
        rows[account, payout_id].append([id_, _one_of(kind), *cells])
    return dict(rows)


def _contents(rows: list[list[Cell]]) -> Table:
    columns = ["Row", "Kind", "Date", "Customer", "Amount", "Currency", "File and line"]
    amounts = [row[columns.index("Amount")] for row in rows]
    currency, *others = {row[columns.index("Currency")] for row in rows}
    in_all = total(amount for amount in amounts if isinstance(amount, Decimal))
    footer = [] if others else ["In all", None, None, None, in_all, currency, None]
    return Table("What it holds", columns, rows, footer=footer, on_phone=["Amount"])


def _one_of(kind: str) -> str:
    """Such as "Payment" or "Failed payout"."""
    return kind.removesuffix("s").replace("_", " ").capitalize()


def _key(payout: Payout) -> Key:
    return payout.sent.account, payout.sent.payout_id
