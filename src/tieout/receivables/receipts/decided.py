"""The first rule: what a person decided."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from tieout.errors import shown
from tieout.money import CENT, EXACT, ZERO, figure, total
from tieout.receivables.decisions import Decisions, Share, Unused
from tieout.receivables.receipts.matching import Matching, Shares, Waiting
from tieout.receivables.receipts.words import plain
from tieout.receivables.records import Allocation, Invoice, Receipt, Rule


class _DoesNotApplyError(Exception):
    pass


def apply_decisions(
    matching: Matching, lines: Sequence[Waiting], decisions: Decisions, by_number: Mapping[str, Invoice]
) -> list[Unused]:
    """`by_number` has each invoice under its number's plain form. Gives the decisions that do not apply."""
    unused = []
    marking = {words: plain(words) for words in decisions.not_receipt_words if plain(words)}
    used_words = set()
    # Money that went back comes first, as it makes room for the receipts before it.
    for each in sorted(lines, key=lambda each: each.receipt.amount > 0):
        receipt = each.receipt
        if receipt.key in decisions.not_receipts:
            _set_aside(matching, each, decisions.not_receipts[receipt.key])
        if receipt.key in decisions.allocate:
            try:
                _allocate(matching, each, decisions.allocate[receipt.key], by_number)
            except _DoesNotApplyError as error:
                unused.append(Unused("allocate", receipt.key, str(error)))
        elif marking and receipt.is_at_bank and each.left:
            found = [words for words, wanted in marking.items() if wanted in plain(receipt.words)]
            used_words.update(found)
            if found:
                _set_aside(matching, each, None)
    keys = {each.receipt.key for each in lines}
    for decision, decided in ("allocate", decisions.allocate), ("not a receipt", decisions.not_receipts):
        unused += [Unused(decision, key, "no statement has that line") for key in decided if key not in keys]
    unused_words = [words for words in decisions.not_receipt_words if words not in used_words]
    return unused + [Unused("not a receipt", words, "no line has these words") for words in unused_words]


def _set_aside(matching: Matching, waiting: Waiting, amount: Decimal | None) -> None:
    amount = waiting.left if amount is None else min(amount, waiting.left, key=abs)
    if amount > 0:
        matching.allocations.append(Allocation(waiting.receipt, None, amount, Rule.NOT_A_RECEIPT, ZERO))
    waiting.left -= amount


def _allocate(matching: Matching, waiting: Waiting, wanted: Sequence[Share], by_number: Mapping[str, Invoice]) -> None:
    receipt, size = waiting.receipt, abs(waiting.left)
    given = {_invoice(share.number, by_number): share.amount for share in wanted}
    if len(given) < len(wanted) or not given:
        raise _DoesNotApplyError("it must name each of its invoices once")
    if len(currencies := {invoice.currency for invoice in given}) > 1:
        raise _DoesNotApplyError("its invoices are in more than one currency")
    is_converted = currencies != {receipt.currency}
    shares = _shares(matching, receipt, given, None if is_converted else size)
    amounts = _in_proportion(size, shares) if is_converted else [amount for _, amount in shares]
    sign = 1 if receipt.amount > 0 else -1
    for (invoice, settles), amount in zip(shares, amounts, strict=True):
        matching.allocate(waiting, invoice, Allocation(receipt, invoice, sign * amount, Rule.DECISION, sign * settles))
    waiting.mentions = [mention for mention in waiting.mentions if mention.invoice not in given]


def _invoice(number: str, by_number: Mapping[str, Invoice]) -> Invoice:
    if not (invoice := by_number.get(plain(number))):
        raise _DoesNotApplyError(f"there is no invoice {shown(number)}")
    if not invoice.counts:
        raise _DoesNotApplyError(f"invoice {shown(number)} is {'a draft' if invoice.status == 'draft' else 'voided'}")
    return invoice


def _shares(
    matching: Matching, receipt: Receipt, given: Mapping[Invoice, Decimal | None], size: Decimal | None
) -> Shares:
    """Invoices with no amount share, in their order, what the others leave. With no `size` they are cleared."""
    stated = total(abs(amount) for amount in given.values() if amount is not None)
    if size is not None and stated > size:
        raise _DoesNotApplyError(f"its amounts come to {figure(stated)}, and the line has {figure(size)}")
    spare = None if size is None else size - stated
    shares = []
    for invoice, stated_amount in given.items():
        most = matching.items.unreceived(invoice, receipt.day) if receipt.amount > 0 else invoice.total
        if stated_amount is not None:
            amount = abs(stated_amount)
        elif spare is None:
            amount = most
        else:
            amount = min(most, spare)
            spare -= amount
        if most <= 0 or amount > most:
            raise _DoesNotApplyError(f"invoice {shown(invoice.number)} has {figure(max(most, ZERO))} open")
        if not amount:
            raise _DoesNotApplyError(f"nothing is left for invoice {shown(invoice.number)}")
        shares.append((invoice, amount))
    return shares


def _in_proportion(size: Decimal, shares: Shares) -> list[Decimal]:
    """A receipt in another currency is spent whole on what it settles."""
    whole = total(amount for _, amount in shares)
    first = [EXACT.quantize(EXACT.divide(size * amount, whole), CENT) for _, amount in shares[:-1]]
    return [*first, size - total(first)]
