"""The first rule: what a person decided."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from tieout.errors import shown
from tieout.money import ZERO, figure, total
from tieout.receivables.decisions import DecidedShare, ReceiptDecisions, digest_of_line
from tieout.receivables.receipts.matching import Matching, Shares, Waiting
from tieout.receivables.receipts.numbers import Clarity
from tieout.receivables.receipts.words import plain
from tieout.receivables.records import Allocation, Invoice, Receipt, Rule
from tieout.receivables.shares import split


class _DoesNotApplyError(Exception):
    pass


class Deciding:
    """A decision names a line and an amount: the whole line's, or what was left of it when the person looked."""

    def __init__(self, matching: Matching, decisions: ReceiptDecisions, invoices: Iterable[Invoice]) -> None:
        self._matching, self._decisions = matching, decisions
        self._by_number = {plain(each.number): each for each in invoices}
        self._marking = {words: _as_whole_words(words) for words in decisions.not_receipt_words if plain(words)}
        self.used: set[str] = set()
        """The digests and the words that were acted on."""
        self.why_not: dict[str, str] = {}
        self.taking_back: dict[Receipt, str] = {}

    def apply(self, lines: Sequence[Waiting]) -> None:
        # Money that went back comes first, as it makes room for the receipts after it.
        for each in sorted(lines, key=lambda each: each.receipt.amount > 0):
            while each.left and self._apply_one(each):
                pass

    def _apply_one(self, waiting: Waiting) -> bool:
        decisions, receipt = self._decisions, waiting.receipt
        digest = digest_of_line(receipt, waiting.left) if decisions.allocate or decisions.not_receipts else ""
        if digest in decisions.allocate:
            try:
                _allocate(self._matching, waiting, decisions.allocate[digest], self._by_number)
            except _DoesNotApplyError as error:
                self.why_not[digest] = str(error)
                return False
            self.used.add(digest)
            if receipt.amount < 0:
                self.taking_back[receipt] = digest
            return True
        if marks := [digest] if digest in decisions.not_receipts else self._words_that_mark(waiting):
            self.used.update(marks)
            if waiting.left > 0 and receipt.is_at_bank:
                self._matching.allocations.append(Allocation(receipt, None, waiting.left, Rule.NOT_A_RECEIPT, ZERO))
            waiting.left = ZERO
        return False

    def _words_that_mark(self, waiting: Waiting) -> list[str]:
        """Words were decided with other lines in mind, so they do not hide one that plainly quotes an invoice."""
        if not waiting.receipt.is_at_bank or waiting.quoted(Clarity.CLEAR):
            return []
        return [words for words, pattern in self._marking.items() if pattern.search(plain(waiting.receipt.words))]


def _as_whole_words(words: str) -> re.Pattern[str]:
    """VAT is not in ELEVATE. Banks do run words and digits together."""
    letter = r"[^\W0-9_]"
    return re.compile(f"(?<!{letter}){re.escape(plain(words))}(?!{letter})")


def _allocate(
    matching: Matching, waiting: Waiting, wanted: Sequence[DecidedShare], by_number: Mapping[str, Invoice]
) -> None:
    receipt, size = waiting.receipt, abs(waiting.left)
    given = {_invoice(share.number, by_number): share.amount for share in wanted}
    if len(given) < len(wanted) or not given:
        raise _DoesNotApplyError("it must name each of its invoices once")
    if len(currencies := {invoice.currency for invoice in given}) > 1:
        raise _DoesNotApplyError("its invoices are in more than one currency")
    is_converted = currencies != {receipt.currency}
    shares = _shares(matching, receipt, given, None if is_converted else size)
    amounts = [amount for _, amount in shares]
    if is_converted:  # The receipt is spent whole on what it settles.
        amounts = split(size, amounts)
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
