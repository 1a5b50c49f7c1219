"""The first rule: what a person decided."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from tieout.errors import shown
from tieout.matching.decisions import DecidedShare, ReceiptDecisions, digest_of_line
from tieout.matching.receipts.matching import Matching, ReceiptLine, Shares
from tieout.matching.receipts.numbers import Clarity
from tieout.matching.receipts.words import as_whole_words, plain
from tieout.matching.split import split
from tieout.model.documents import Invoice
from tieout.model.links import Allocation, Receipt, Rule
from tieout.money import ZERO, figure, total


class _DoesNotApplyError(Exception):
    pass


class Deciding:
    """Applies decisions. Each names a line and an amount: the whole, or what was left when the person looked."""

    def __init__(self, matching: Matching, decisions: ReceiptDecisions, documents: Iterable[Invoice]) -> None:
        self._matching, self._decisions = matching, decisions
        invoices_last = sorted(documents, key=lambda document: not document.is_credit_note)
        self._by_number = {plain(document.number): document for document in invoices_last}
        self._marking = {words: as_whole_words(words) for words in decisions.not_receipt_words if plain(words)}
        self.used: set[str] = set()
        """The digests, words and names that were acted on."""
        self.why_not: dict[str, str] = {}
        self.taking_back: dict[Receipt, str] = {}

    def apply(self, lines: Sequence[ReceiptLine]) -> None:
        for line in lines:
            while line.left and self._apply_one(line):
                pass

    def has_decided_words(self, line: ReceiptLine) -> bool:
        return bool(self._words_on(line))

    def words_lose(self, line: ReceiptLine) -> bool:
        """Whether it is from a customer who owed something, or is to a customer. The words had other lines in mind."""
        customers = self._matching.customers_of(line)
        if line.left > 0:
            return self._matching.items.owe_anything(customers, line.receipt)
        decided_on = set(map(self._matching.parties.called, self._words_on(line)))
        return bool(customers) and not (line.is_to_supplier or customers & decided_on)

    def apply_words(self, lines: Sequence[ReceiptLine]) -> None:
        """Apply the standing decisions. They come last, when it is known who pays for whom."""
        for name in self._decisions.suppliers:
            self._mark_supplier(name, [line for line in lines if line.left < 0 and line.receipt.is_at_bank])
        for line in lines:
            if (words := self._words_on(line)) and not self.words_lose(line):
                self._set_aside(line, words)

    def _mark_supplier(self, name: str, debits: Sequence[ReceiptLine]) -> None:
        party, pattern = self._matching.parties.called(name), as_whole_words(name)
        for line in debits:
            is_named = plain(name) == line.payer.other_name or pattern.search(plain(line.receipt.words))
            if is_named or party in self._matching.customers_of(line):
                line.is_to_supplier = True
                self.used.add(name)

    def _apply_one(self, line: ReceiptLine) -> bool:
        decisions, receipt = self._decisions, line.receipt
        has_keys = decisions.allocate or decisions.not_receipts or decisions.posted_elsewhere
        digest = digest_of_line(receipt, line.left) if has_keys else ""
        if digest in decisions.allocate:
            try:
                _allocate(self._matching, line, decisions.allocate[digest], self._by_number)
            except _DoesNotApplyError as error:
                self.why_not[digest] = str(error)
                return False
            self.used.add(digest)
            if receipt.amount < 0:
                self.taking_back[receipt] = digest
            return True
        if digest in decisions.not_receipts or (digest in decisions.posted_elsewhere and receipt.is_at_bank):
            self._set_aside(line, [digest])
        return False

    def _set_aside(self, line: ReceiptLine, keys: Sequence[str]) -> None:
        self.used.update(keys)
        if line.left > 0 and line.receipt.is_at_bank:
            self._matching.allocations.append(Allocation(line.receipt, None, line.left, Rule.NOT_A_RECEIPT, ZERO))
        line.left = ZERO

    def _words_on(self, line: ReceiptLine) -> list[str]:
        """The decided words that it has. None hides a line that quotes an invoice or a credit note."""
        if not (self._marking and line.left and line.receipt.is_at_bank) or line.notes or line.quoted(Clarity.CLEAR):
            return []
        return [words for words, pattern in self._marking.items() if pattern.search(plain(line.receipt.words))]


def _allocate(
    matching: Matching, line: ReceiptLine, wanted: Sequence[DecidedShare], by_number: Mapping[str, Invoice]
) -> None:
    receipt, size = line.receipt, abs(line.left)
    given = {_invoice(share.number, by_number): share.amount for share in wanted}
    if len(given) < len(wanted) or not given:
        raise _DoesNotApplyError("it must name each of its invoices once")
    if receipt.amount > 0 and any(amount and amount < 0 for amount in given.values()):
        raise _DoesNotApplyError("it has an amount below zero, and the line is money in")
    if len(currencies := {invoice.currency for invoice in given}) > 1:
        raise _DoesNotApplyError("its invoices are in more than one currency")
    is_converted = currencies != {receipt.currency}
    shares = _shares(matching, receipt, given, None if is_converted else size)
    amounts = [amount for _, amount in shares]
    if is_converted:  # The receipt is spent whole on what it settles.
        amounts = split(size, amounts)
    sign = 1 if receipt.amount > 0 else -1
    for (invoice, settles), amount in zip(shares, amounts, strict=True):
        matching.allocate(line, invoice, Allocation(receipt, invoice, sign * amount, Rule.DECISION, sign * settles))
    line.mentions = [mention for mention in line.mentions if mention.invoice not in given]


def _invoice(number: str, by_number: Mapping[str, Invoice]) -> Invoice:
    if not (invoice := by_number.get(plain(number))):
        raise _DoesNotApplyError(f"there is no invoice {shown(number)}")
    if not invoice.counts:
        raise _DoesNotApplyError(f"invoice {shown(number)} is {'a draft' if invoice.status == 'draft' else 'voided'}")
    return invoice


def _most_for(matching: Matching, invoice: Invoice, receipt: Receipt) -> Decimal:
    if not invoice.is_credit_note:
        return matching.items.unreceived(invoice, receipt.day) if receipt.amount > 0 else invoice.total
    if receipt.amount > 0:
        raise _DoesNotApplyError(f"{shown(invoice.number)} is a credit note, which only a debit can pay")
    return matching.items.not_paid_back(invoice)


def _shares(
    matching: Matching, receipt: Receipt, given: Mapping[Invoice, Decimal | None], size: Decimal | None
) -> Shares:
    """What each invoice gets. Those with no amount take the rest in order, or are cleared if there is no `size`."""
    stated = total(abs(amount) for amount in given.values() if amount is not None)
    if size is not None and stated > size:
        raise _DoesNotApplyError(f"its amounts come to {figure(stated)}, and the line has {figure(size)}")
    spare = None if size is None else size - stated
    shares = []
    for invoice, stated_amount in given.items():
        most = _most_for(matching, invoice, receipt)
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
