"""How much money the rules left out for a reason that may be a mistake: duplicates, orphans and anomalies."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from tieout.engines.sql import literals
from tieout.ledger.bridge import Bridge
from tieout.ledger.kinds import KINDS, Kind
from tieout.ledger.steps import Runner
from tieout.money import ZERO, figure, total
from tieout.reports.model import counted

_FLAGGED_PERCENT = 1


@dataclass(frozen=True)
class LeftOut:
    """Of one kind, in the period."""

    rows: int
    value: Decimal  # As the tie-out has it.
    size: Decimal  # Without signs, so that a reversal cannot hide another row.
    rows_without_rate: int
    amounts_without_rate: dict[str, Decimal]  # By currency.


def read_left_out(runner: Runner) -> dict[Kind, LeftOut]:
    return {kind: _left_out_of(runner, kind) for kind in KINDS.values() if kind.total_column}


def _left_out_of(runner: Runner, kind: Kind) -> LeftOut:
    names = [each.name for each in kind.dispositions if each.needs_a_person]
    runner.build(f"uncounted_{kind.name}")
    rows = f"uncounted_{kind.name} where disposition in {literals(names)}"
    count, value, size = runner.engine.one_row(f"select count(*), sum(shown_value), sum(abs(shown_value)) from {rows}")
    query = f"select currency, count(*), sum(shown_amount) from {rows} and rate is null group by currency"
    unrated = sorted(runner.engine.rows(query))
    amounts = {currency: amount for currency, _, amount in unrated}
    return LeftOut(count, value or ZERO, size or ZERO, sum(number for _, number, _ in unrated), amounts)


def left_out_warning(left_out: LeftOut, bridge: Bridge) -> Iterator[str]:
    """A table's money is what was counted and what was left out so. Rows that moved no cash are neither.

    Money with no rate may be any share of that, so it is always flagged.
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
        f"{counted(left_out.rows, 'row')}, {', and '.join(amounts)}. See exceptions.csv."
    )
