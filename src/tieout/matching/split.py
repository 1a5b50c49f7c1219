"""One sum for several placements or invoices, divided among them to the cent."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.money import EXACT, ZERO, to_cents, total


def split(amount: Decimal, weights: Sequence[Decimal]) -> list[Decimal]:
    """Divide an amount in proportion, or equally if the weights come to nothing. The parts add up to it."""
    if len(weights) == 1:
        return [amount]
    whole = total(weights)
    if amount == whole:
        return list(weights)
    if not whole:
        weights, whole = [Decimal(1)] * len(weights), Decimal(len(weights))
    parts, so_far, given = [], ZERO, ZERO
    for weight in weights[:-1]:
        so_far += weight
        parts.append(to_cents(EXACT.divide(EXACT.multiply(amount, so_far), whole)) - given)
        given += parts[-1]
    return [*parts, amount - given]
