"""How much money the rules left out for a reason that may be a mistake: duplicates, orphans and anomalies."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tieout.books.revenue.bridge import Bridge
from tieout.books.runner import Runner
from tieout.engines.sql import literal, literals
from tieout.model.kinds import KINDS, Kind
from tieout.money import figure, total
from tieout.outputs.model import counted

_FLAGGED_PERCENT = 1


@dataclass(frozen=True)
class LeftOut:
    """The money of one kind that was left out in the period."""

    rows: int
    value: Decimal  # As the tie-out has it.
    size: Decimal  # Without signs, so that a reversal cannot hide another row.
    rows_without_rate: int
    amounts_without_rate: dict[str, Decimal]  # By currency.


class _Group(NamedTuple):
    kind: str
    currency: str
    has_rate: bool
    rows: int
    amount: Decimal
    value: Decimal
    size: Decimal


def read_left_out(runner: Runner) -> dict[Kind, LeftOut]:
    kinds = [kind for kind in KINDS.values() if kind.total_column]
    runner.build("uncounted")
    conditions = []
    for kind in kinds:
        names = [disposition.name for disposition in kind.dispositions if disposition.needs_a_person]
        conditions.append(f"(kind = {literal(kind.name)} and disposition in {literals(names)})")
    query = (
        "select kind, currency, rate is not null, count(*), sum(shown_amount), sum(shown_value), sum(abs(shown_value)) "
        f"from uncounted where {' or '.join(conditions)} group by 1, 2, 3"
    )
    groups = [_Group(*row) for row in runner.engine.rows(query)]
    return {kind: _left_out_of([group for group in groups if group.kind == kind.name]) for kind in kinds}


def _left_out_of(groups: list[_Group]) -> LeftOut:
    rated, unrated = [group for group in groups if group.has_rate], [group for group in groups if not group.has_rate]
    return LeftOut(
        rows=sum(group.rows for group in groups),
        value=total(group.value for group in rated),
        size=total(group.size for group in rated),
        rows_without_rate=sum(group.rows for group in unrated),
        amounts_without_rate=dict(sorted((group.currency, group.amount) for group in unrated)),
    )


def left_out_warning(left_out: LeftOut, bridge: Bridge) -> Iterator[str]:
    """Warn if much of a table's money was left out. That money is what was counted and what was left out so.

    Rows that moved no cash are neither. Money with no rate may be any share, so it is always flagged.
    """
    code, money = bridge.currency.code, total([abs(bridge.reported), left_out.size])
    is_much = left_out.size * 100 > money * _FLAGGED_PERCENT
    if not (is_much or left_out.rows_without_rate):
        return
    amounts = []
    if left_out.rows > left_out.rows_without_rate:
        unsigned = f" ({figure(left_out.size)} without signs)" if left_out.size != abs(left_out.value) else ""
        share = f", which is {left_out.size / money:.1%} of their money" if is_much else ""
        amounts.append(f"{figure(left_out.value)} {code}{unsigned}{share}")
    amounts += [f"{figure(amount)} {other} with no rate" for other, amount in left_out.amounts_without_rate.items()]
    yield (
        f"{bridge.kind.name.capitalize()} left out as duplicates, orphans or anomalies: "
        f"{counted(left_out.rows, 'row')}, {', and '.join(amounts)}."
    )
