"""One sum for several placements or invoices, divided among them to the cent."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.money import EXACT, ZERO, to_cents, total


def split(amount: Decimal, weights: Sequence[Decimal]) -> list[Decimal]:
    """In proportion, or equally if the weights come to nothing. The parts add up to the amount."""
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


def weights_of(fees: Sequence[Decimal | None], before_tax: Decimal) -> list[Decimal]:
    """Each placement's fee. Those with none share what the others leave of the sum, or else count as average."""
    known = [to_cents(fee) for fee in fees if fee is not None]
    if len(known) == len(fees):
        return known
    rest = abs(before_tax) - total(known)
    usual = rest / (len(fees) - len(known)) if rest > 0 or not known else total(known) / len(known)
    return [to_cents(usual if fee is None else fee) for fee in fees]
