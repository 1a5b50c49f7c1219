"""One bridge from gross sales to the bank's lines, in the company's currency.

What was paid out, and what of it reached the bank, are each read from their own rows. The steps before them must lead
to them, or nothing is published.
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.cash.payouts import Payout, Status
from tieout.cash.totals import MovementTotal
from tieout.errors import RunError
from tieout.ledger.build import Ledger
from tieout.ledger.cash_kinds import BANK_LINE, CASH_KINDS, FEE, PAIR_DIFFERENCE, PAYOUT
from tieout.ledger.kinds import KINDS
from tieout.money import ZERO, total

_NOT_ARRIVED: dict[Status, str] = {
    "in_transit": "In transit at the end",
    "missing": "Missing",
    "failed": "Failed",
    "unproved": "Not proved to have arrived",
}


class BridgeStep(NamedTuple):
    label: str
    amount: Decimal
    is_subtotal: bool = False


def build_bridge(ledger: Ledger, totals: Sequence[MovementTotal], payouts: Sequence[Payout]) -> list[BridgeStep]:
    at_bank = [each for each in totals if each.is_at_bank]
    steps = [
        *(BridgeStep(CASH_KINDS[kind.name].title, kind.sign * value) for kind, value in ledger.totals.items()),
        BridgeStep("Net revenue", ledger.net_revenue, is_subtotal=True),
        *_at_the_processors([each for each in totals if each.kind not in (BANK_LINE.name, PAIR_DIFFERENCE.name)]),
        BridgeStep(PAIR_DIFFERENCE.title, _value(each for each in totals if each.kind == PAIR_DIFFERENCE.name)),
        *_on_the_way(ledger, payouts, [each for each in at_bank if each.paired_kind == PAYOUT.name]),
        *_at_the_bank(at_bank, [each for each in totals if each.is_receipt]),
    ]
    _check_each_subtotal(steps)
    first, *others = (step._replace(amount=ledger.currency.rounded(step.amount)) for step in steps)
    return [first, *(step for step in others if step.amount or step.is_subtotal)]


def _at_the_processors(totals: Sequence[MovementTotal]) -> Iterator[BridgeStep]:
    in_period = [each for each in totals if each.is_in_period]
    yield BridgeStep(FEE.title, _value(each for each in in_period if each.kind == FEE.name))
    yield BridgeStep("Paid straight to the bank", -_value(each for each in in_period if each.is_receipt))
    elsewhere = [each for each in in_period if not (each.moves_balance or each.is_receipt)]
    yield BridgeStep("Taken outside the processors' exports", -_value(elsewhere))
    yield BridgeStep("Left out of revenue by the rules", _value(each for each in in_period if each.is_left_out))
    for name, kind in CASH_KINDS.items():
        if name not in KINDS and kind not in (FEE, PAYOUT, BANK_LINE):
            yield BridgeStep(kind.title, _value(each for each in in_period if each.kind == name))
    change = _value(each for each in totals if each.is_in_accounts_period)
    by_our_days = _value(each for each in in_period if each.moves_balance)
    yield BridgeStep("Across midnight, between time zones", change - by_our_days)
    yield BridgeStep(
        "Added to the processors' balances" if change > 0 else "Drawn from the processors' balances", -change
    )
    yield BridgeStep("Paid out", -_value(each for each in in_period if each.kind == PAYOUT.name), is_subtotal=True)


def _on_the_way(ledger: Ledger, payouts: Sequence[Payout], arrivals: Sequence[MovementTotal]) -> Iterator[BridgeStep]:
    period, code = ledger.period, ledger.currency.code
    payouts = [each for each in payouts if not (each.line and each.line.day < period.first_or_min)]
    arrived = [each for each in payouts if each.line and period.holds(each.line.day) and not each.is_paired_by_decision]
    yield BridgeStep(
        "Earlier payouts that had not arrived", _sent(each for each in payouts if not period.holds(each.sent.day))
    )
    for status, label in _NOT_ARRIVED.items():
        its = [each for each in payouts if each.status == status]
        yield BridgeStep(label, -_sent(each for each in its if not (each.line and period.holds(each.line.day))))
    as_received = _value(each for each in arrivals if each.currency != code and not each.is_paired_by_decision)
    yield BridgeStep(
        "Change of rate on the way", as_received - _sent(each for each in arrived if each.sent.currency != code)
    )
    yield BridgeStep("Payouts that reached the bank", _value(arrivals), is_subtotal=True)


def _at_the_bank(totals: Sequence[MovementTotal], receipts: Sequence[MovementTotal]) -> Iterator[BridgeStep]:
    others = [each for each in totals if not each.paired_kind]
    yield BridgeStep(
        "Between our own accounts", _value(each for each in totals if each.paired_kind not in (None, PAYOUT.name))
    )
    received = _value(each for each in receipts if not each.is_outgoing)
    gone_back = _value(each for each in receipts if each.is_outgoing)
    yield BridgeStep("Receipts for invoices", received)
    yield BridgeStep("Receipts that went back", gone_back)
    yield BridgeStep("Other money in", _value(each for each in others if not each.is_outgoing) - received)
    yield BridgeStep("Other money out", _value(each for each in others if each.is_outgoing) - gone_back)
    yield BridgeStep("Net of the bank's lines", _value(totals), is_subtotal=True)


def _check_each_subtotal(steps: Sequence[BridgeStep]) -> None:
    level = ZERO
    for step in steps:
        if not step.is_subtotal:
            level = total([level, step.amount])
        elif level != step.amount:
            raise RunError(
                f"The bridge leads to {level}, but {step.label.lower()} is {step.amount}, so nothing was published. "
                "This is a fault in tieout, not in your files."
            )


def _value(totals: Iterable[MovementTotal]) -> Decimal:
    return total(each.value for each in totals)


def _sent(payouts: Iterable[Payout]) -> Decimal:
    return total(each.sent.value or ZERO for each in payouts)
