"""Customers' cash that is on no invoice: what the package says of it, what was paid back, and what is left."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from tieout.matching.receipts.going_back import says_it_is_paid_back
from tieout.matching.receipts.leftovers import Leftover, leftover
from tieout.matching.receipts.matching import Matching, ReceiptLine
from tieout.matching.receipts.payers import Payer
from tieout.model.documents import Advance
from tieout.model.links import IN_PACKAGE, Allocation, Receipt, Rule
from tieout.money import ZERO, total

_DAYS_APART = 7  # The most between a line at the bank and the package's record of it.


class UnappliedCash:
    """Follows the credits that the rules have left.

    One from before `start` may have paid an invoice that no export has. So it is unapplied only as far as the package
    still shows it so, or as it is paid back later.
    """

    def __init__(self, matching: Matching, lines: Sequence[ReceiptLine], start: date | None) -> None:
        self._matching, self._start = matching, start or date.min
        self._credits = [line for line in lines if line.receipt.amount > 0]
        self._advances: dict[ReceiptLine, list[Advance]] = defaultdict(list)
        self._paid_back: dict[ReceiptLine, list[Leftover]] = defaultdict(list)
        self.in_package_only: list[Receipt] = []
        """Advances from before the books open, for which the package's row stands as the receipt."""
        self.unseen: list[Advance] = []
        """Later ones, whose money no line shows."""

    def follow_package(self, advances: Iterable[Advance], books_open: date) -> None:
        """Find each overpayment's and prepayment's line, and apply it where the package has."""
        by_day = defaultdict(list)
        for line in self._credits:
            by_day[line.receipt.day.toordinal(), line.receipt.currency].append(line)
        for advance in advances:
            days = sorted(range(-_DAYS_APART, _DAYS_APART + 1), key=abs)
            near = [line for apart in days for line in by_day[advance.day.toordinal() + apart, advance.currency]]
            lines = [line for line in near if self._may_have_brought(line, advance)]
            if holder := self._holder(lines, advance):
                self._apply(holder, advance)
            elif not lines and advance.day < books_open:
                self._apply(self._line_for(advance), advance)
            elif not lines:
                self.unseen.append(advance)

    def pay_back(self, debits: Iterable[ReceiptLine], *, in_part: bool) -> None:
        """Take each debit from its customer's cash: all of one credit, or `in_part` from one that is surely spare."""
        waiting: dict[tuple[str, str], list[ReceiptLine]] = defaultdict(list)
        for line in self._credits:
            if line.left and line.is_for_invoices:
                for owner in self._owners(line):
                    waiting[owner, line.receipt.currency].append(line)
        for line in debits:
            debit = line.receipt
            if not line.left or (line.is_to_supplier and not says_it_is_paid_back(debit)):
                continue
            owners = self._owners(line) if debit.is_at_bank else [f"sale {debit.sale_id}"]
            earlier = [credit for owner in owners for credit in waiting[owner, debit.currency]]
            for credit in reversed(earlier):
                if credit.receipt.day <= debit.day and self._covers(credit, line, in_part=in_part):
                    self._paid_back[credit].append(
                        Leftover(debit, line.left, self._customer(credit), "", [], debit.day)
                    )
                    line.left = ZERO
                    break

    def leftovers(self) -> Iterator[Leftover]:
        """Each credit's unapplied cash, and then what went back of it. They are added to the allocations too."""
        for line in self._credits:
            if line.left and line.is_for_invoices:
                rests = list(self._rests(line))
                parts = [Allocation(rest.receipt, None, rest.amount, Rule.UNALLOCATED, ZERO) for rest in rests]
                if earlier := line.left - total(rest.amount for rest in rests if rest.amount > 0):
                    parts.append(Allocation(line.receipt, None, earlier, Rule.BEFORE_START, ZERO))
                self._matching.allocations += parts
                yield from rests

    def _rests(self, line: ReceiptLine) -> Iterator[Leftover]:
        receipt, back, customer = line.receipt, self._paid_back[line], self._customer(line)
        shown = total(advance.open_amount for advance in self._advances[line])
        if receipt.day < self._start or receipt.account == IN_PACKAGE:
            back = [rest for rest in back if rest.receipt.day >= self._start]
            if amount := min(shown, self._spare(line)) - total(rest.amount for rest in back):
                yield Leftover(receipt, amount, customer, "", [], receipt.day)
        elif self._spare(line) <= shown:
            day = receipt.day if self._advances[line] else max(rest.receipt.day for rest in back)
            yield leftover(self._matching, line)._replace(customer=customer, explained_on=day)
        else:
            yield leftover(self._matching, line)._replace(customer=customer)
        yield from back

    def _may_have_brought(self, line: ReceiptLine, advance: Advance) -> bool:
        """Whether it is from that customer, or is for just that amount and from no other."""
        if customers := self._matching.customers_of(line):
            return self._matching.parties.called(advance.customer) in customers and line.receipt.amount >= advance.total
        return line.receipt.amount == advance.total

    def _holder(self, lines: Sequence[ReceiptLine], advance: Advance) -> ReceiptLine | None:
        """Of those lines, the nearest that has it left. A payer that is not known must be the only one."""
        room = {line: line.left - total(other.open_amount for other in self._advances[line]) for line in lines}
        roomy = [line for line in lines if room[line] >= advance.total and line.is_for_invoices]
        known = [line for line in roomy if self._matching.customers_of(line)]
        known.sort(key=lambda line: room[line] != advance.total)
        return known[0] if known else roomy[0] if len(roomy) == 1 else None

    def _line_for(self, advance: Advance) -> ReceiptLine:
        id_, name = str(len(self.in_package_only)), advance.customer
        receipt = Receipt(IN_PACKAGE, id_, advance.day, advance.total, advance.currency, name, at=advance.at)
        payer = Payer(frozenset([self._matching.parties.called(name)]), "", "")
        self.in_package_only.append(receipt)
        self._credits.append(line := ReceiptLine(receipt, receipt.amount, payer, []))
        return line

    def _apply(self, line: ReceiptLine, advance: Advance) -> None:
        """The export says how much was applied, and not where. It goes where just that much lacks its money."""
        self._advances[line].append(advance)
        line.is_answered = True
        matching, used = self._matching, advance.total - advance.open_amount
        if not used:
            return
        customer = matching.parties.called(advance.customer)
        lacking = matching.items.paid_without_money(customer, advance.currency)
        if total(lacking.values()) != used:
            # The rest of such an invoice may be a receipt that waits, since it was not for all that seemed open.
            waiting = (other for other in self._credits if not other.is_answered)
            rests = {ZERO, *(other.left for other in waiting if customer in matching.customers_of(other))}
            fitting = [invoice for invoice, amount in lacking.items() if amount - used in rests]
            lacking = {fitting[0]: used} if len(fitting) == 1 else {}
        matching.answer(line, list(lacking.items()), Rule.PACKAGE)

    def _covers(self, credit: ReceiptLine, debit: ReceiptLine, *, in_part: bool) -> bool:
        if not in_part:
            return self._spare(credit) == -debit.left
        is_overpayment = bool(self._advances[credit]) or credit.left < credit.receipt.amount
        is_sure = not debit.receipt.is_at_bank or (is_overpayment and says_it_is_paid_back(debit.receipt))
        return is_sure and self._spare(credit) >= -debit.left

    def _spare(self, line: ReceiptLine) -> Decimal:
        return line.left + total(rest.amount for rest in self._paid_back[line])

    def _owners(self, line: ReceiptLine) -> list[str]:
        sales = [] if line.receipt.is_at_bank else [f"sale {line.receipt.sale_id}"]
        return [*(f"customer {customer}" for customer in sorted(self._customers(line))), *sales]

    def _customers(self, line: ReceiptLine) -> frozenset[str]:
        stated = frozenset(self._matching.parties.called(advance.customer) for advance in self._advances.get(line, ()))
        return stated or self._matching.customers_of(line)

    def _customer(self, line: ReceiptLine) -> str | None:
        return self._matching.name_of(self._customers(line))
