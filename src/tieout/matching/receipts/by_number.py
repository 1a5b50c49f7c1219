"""The rule for receipts that quote invoice numbers. The payer or the exact amount must bear a number out.

It goes from the best evidence to the least, so that a mistyped number cannot take an invoice from its own payer.
"""

from collections import defaultdict
from collections.abc import Sequence

from tieout.matching.receipts.by_amount import sets_for
from tieout.matching.receipts.exact_sets import exact_sets
from tieout.matching.receipts.matching import Matching, ReceiptLine, Shares
from tieout.matching.receipts.numbers import Clarity
from tieout.matching.receipts.words import words_of
from tieout.model.documents import Invoice
from tieout.model.links import Rule
from tieout.money import total

_OF_OTHER_MONEY = {"hmrc", "irs", "finanzamt", "belastingdienst", "vat", "tax", "interest", "refund", "loan", "grant"}


def payer_and_amount(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    for line in lines:
        for clarity in sorted({mention.clarity for mention in line.mentions}, reverse=True):
            if shares := _exactly(matching, line, matching.belonging_to(line.payer.named, line.quoted(clarity))):
                matching.answer(line, shares, Rule.NUMBER)
                break


def remittance(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    """Allocate a receipt whose invoices are listed in short, if one reading of the list adds up to it exactly."""
    for line in lines:
        fitting = {}
        for listed in matching.series.lists_in(line.receipt):
            for invoices in listed, dict.fromkeys([*listed, *line.quoted(Clarity.CLEAR)]):
                shares = matching.still_open(invoices, line)
                if len(shares) > 1 and total(amount for _, amount in shares) == line.left:
                    fitting[frozenset(shares)] = shares
        if len(fitting) == 1 and _may_pay_them(matching, line, shares := fitting.popitem()[1]):
            matching.answer(line, shares, Rule.NUMBER)


def instalments(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    """Allocate receipts of one payer that quote one invoice, and together make its exact amount."""
    groups: dict[tuple[Invoice, str], list[ReceiptLine]] = defaultdict(list)
    for line in lines:
        own = matching.belonging_to(line.payer.named, line.quoted(Clarity.BARE))
        quoted = matching.still_open(own if line.payer.named else line.quoted(Clarity.CLEAR), line)
        if len(quoted) == 1:
            groups[quoted[0][0], line.payer.other_name].append(line)
    for (invoice, _), parts in groups.items():
        if len(parts) > 1 and matching.items.is_exactly(total(part.left for part in parts), invoice, parts[-1].receipt):
            for part in parts:
                matching.answer(part, [(invoice, part.left)], Rule.NUMBER)


def amount_alone(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    """Allocate the exact amount of what is quoted, whoever pays it: a parent company, say."""
    for line in lines:
        for clarity in _enough_for_a_stranger(matching, line) if line.mentions else ():
            quoted = matching.still_open(line.quoted(clarity), line)
            shares = _exactly(matching, line, [invoice for invoice, _ in quoted])
            if shares and not (line.payer.named and _may_be_its_own(matching, line, shares)):
                matching.answer(line, shares, Rule.NUMBER)
                break


def payer_alone(matching: Matching, lines: Sequence[ReceiptLine]) -> None:
    """Allocate any amount to the payer's own invoices. Less is a part payment, and more leaves a credit."""
    for line in lines:
        customers = matching.customers_of(line)
        least = Clarity.BARE if line.receipt.is_at_bank else Clarity.CLEAR
        quoted = matching.still_open(matching.belonging_to(customers, line.quoted(least)), line)
        if not quoted or _is_read_two_ways(line, quoted):
            continue
        shares = _exactly(matching, line, [invoice for invoice, _ in quoted])
        if not shares and not _may_be_mistyped(matching, line, quoted):
            shares = _in_order(line, quoted)
        if shares:
            matching.answer(line, shares, Rule.NUMBER)


def _may_be_mistyped(matching: Matching, line: ReceiptLine, quoted: Shares) -> bool:
    """Whether it is the exact amount of another invoice, and the package does not show it paid on the quoted one."""
    items = matching.items
    others = list(items.for_exactly(line.left, matching.customers_of(line), line.receipt))
    if len(quoted) == 1 and items.awaits(line.left, quoted[0][0]):
        return any(items.awaits(line.left, other) for other in others)
    return bool(others)


def _exactly(matching: Matching, line: ReceiptLine, invoices: Sequence[Invoice]) -> Shares:
    """Those of the invoices that the receipt clears, if there is one way for it to."""
    shares = matching.still_open(invoices, line)
    if len(shares) == 1 and matching.items.is_exactly(line.left, shares[0][0], line.receipt):
        return [(shares[0][0], line.left)]
    if total(amount for _, amount in shares) != line.left:
        only = exact_sets([amount for _, amount in shares], line.left, range(1, len(shares))).only
        shares = [shares[at] for at in only or ()]
    return [] if _is_read_two_ways(line, shares) else shares


def _in_order(line: ReceiptLine, quoted: Shares) -> Shares:
    """Pay each in full and the last with what is left, unless the amount could as well be spread another way."""
    *first, (last, open_on_last) = quoted
    for_last = line.left - total(amount for _, amount in first)
    is_short_of_one = for_last <= 0 or any(line.left <= amount for _, amount in quoted)
    if first and (is_short_of_one or 2 * line.left <= total(amount for _, amount in quoted)):
        return []
    return [*first, (last, min(for_last, open_on_last))]


def _is_read_two_ways(line: ReceiptLine, shares: Shares) -> bool:
    invoices = {invoice for invoice, _ in shares}
    return len({mention.position for mention in line.mentions if mention.invoice in invoices}) < len(invoices)


def _enough_for_a_stranger(matching: Matching, line: ReceiptLine) -> list[Clarity]:
    """How clearly it must quote an invoice that is not known to be its payer's.

    Digits alone are too little from another customer, a shop's checkout or the tax office, or for a usual fee.
    """
    is_other_money = any(word.text in _OF_OTHER_MONEY for word in words_of(line.receipt.words))
    if line.payer.named or is_other_money or not line.receipt.is_at_bank or line.left in matching.usual_fees:
        return [Clarity.CLEAR]
    return [Clarity.CLEAR, Clarity.BARE]


def _may_pay_them(matching: Matching, line: ReceiptLine, shares: Shares) -> bool:
    invoices = [invoice for invoice, _ in shares]
    if matching.belonging_to(matching.customers_of(line), invoices) == invoices:
        return True
    is_plain = any(invoice in invoices for invoice in line.quoted(Clarity.CLEAR))
    is_enough = is_plain or Clarity.BARE in _enough_for_a_stranger(matching, line)
    return is_enough and not (line.payer.named and _may_be_its_own(matching, line, shares))


def _may_be_its_own(matching: Matching, line: ReceiptLine, shares: Shares) -> bool:
    """Whether a customer who quotes another's invoice may have mistyped, as its own invoices fit the amount too."""
    if any(matching.items.for_exactly(line.left, line.payer.named, line.receipt)):
        return True
    own = matching.still_open(matching.belonging_to(line.payer.named, line.quoted(Clarity.BARE)), line)
    return any(share not in shares for share in own) or bool(sets_for(matching, line, line.payer.named)[0])
