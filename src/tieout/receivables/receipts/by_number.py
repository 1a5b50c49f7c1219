"""The rule for receipts that quote invoice numbers. The payer or the exact amount must bear a number out.

It goes from the best evidence to the least, so that a mistyped number cannot take an invoice from its own payer.
"""

from collections import defaultdict
from collections.abc import Sequence

from tieout.money import total
from tieout.receivables.receipts.by_amount import sets_for
from tieout.receivables.receipts.exact_sets import exact_sets
from tieout.receivables.receipts.matching import Matching, Shares, Waiting
from tieout.receivables.receipts.numbers import Clarity
from tieout.receivables.receipts.words import words_of
from tieout.receivables.records import Invoice, Rule

_OF_OTHER_MONEY = {"hmrc", "irs", "finanzamt", "belastingdienst", "vat", "tax", "interest", "refund", "loan", "grant"}


def payer_and_amount(matching: Matching, waiting: Sequence[Waiting]) -> None:
    for each in waiting:
        for clarity in sorted({mention.clarity for mention in each.mentions}, reverse=True):
            if shares := _exactly(matching, each, matching.belonging_to(each.payer.named, each.quoted(clarity))):
                matching.answer(each, shares, Rule.NUMBER)
                break


def instalments(matching: Matching, waiting: Sequence[Waiting]) -> None:
    """Receipts of one payer that quote one invoice, and together make its exact amount."""
    groups: dict[tuple[Invoice, str], list[Waiting]] = defaultdict(list)
    for each in waiting:
        own = matching.belonging_to(each.payer.named, each.quoted(Clarity.BARE))
        quoted = matching.still_open(own if each.payer.named else each.quoted(Clarity.CLEAR), each)
        if len(quoted) == 1:
            groups[quoted[0][0], each.payer.other_name].append(each)
    for (invoice, _), parts in groups.items():
        if len(parts) > 1 and matching.items.is_exactly(total(each.left for each in parts), invoice, parts[-1].receipt):
            for each in parts:
                matching.answer(each, [(invoice, each.left)], Rule.NUMBER)


def amount_alone(matching: Matching, waiting: Sequence[Waiting]) -> None:
    """A parent company, say, pays what it quotes to the cent."""
    for each in waiting:
        for clarity in _enough_for_a_stranger(matching, each):
            quoted = matching.still_open(each.quoted(clarity), each)
            shares = _exactly(matching, each, [invoice for invoice, _ in quoted])
            if shares and not (each.payer.named and _may_be_its_own(matching, each, shares)):
                matching.answer(each, shares, Rule.NUMBER)
                break


def payer_alone(matching: Matching, waiting: Sequence[Waiting]) -> None:
    """Less than is open is a part payment, and more leaves the rest as the customer's credit."""
    for each in waiting:
        customers = matching.customers_of(each)
        least = Clarity.BARE if each.receipt.is_at_bank else Clarity.CLEAR
        quoted = matching.still_open(matching.belonging_to(customers, each.quoted(least)), each)
        if not quoted or _is_read_two_ways(each, quoted):
            continue
        shares = _exactly(matching, each, [invoice for invoice, _ in quoted])
        # The exact amount of another invoice may be a part payment of this one, or a mistyped number.
        if not shares and not any(matching.items.for_exactly(each.left, customers, each.receipt)):
            shares = _in_order(each, quoted)
        if shares:
            matching.answer(each, shares, Rule.NUMBER)


def _exactly(matching: Matching, waiting: Waiting, invoices: Sequence[Invoice]) -> Shares:
    """Those of the invoices that the receipt clears, if there is one way for it to."""
    shares = matching.still_open(invoices, waiting)
    if len(shares) == 1 and matching.items.is_exactly(waiting.left, shares[0][0], waiting.receipt):
        return [(shares[0][0], waiting.left)]
    if total(amount for _, amount in shares) != waiting.left:
        only = exact_sets([amount for _, amount in shares], waiting.left, range(1, len(shares))).only
        shares = [shares[at] for at in only or ()]
    return [] if _is_read_two_ways(waiting, shares) else shares


def _in_order(waiting: Waiting, quoted: Shares) -> Shares:
    """Each in full and the last with what is left, unless the amount could as well be spread another way."""
    *first, (last, open_on_last) = quoted
    for_last = waiting.left - total(amount for _, amount in first)
    is_short_of_one = for_last <= 0 or any(waiting.left <= amount for _, amount in quoted)
    if first and (is_short_of_one or 2 * waiting.left <= total(amount for _, amount in quoted)):
        return []
    return [*first, (last, min(for_last, open_on_last))]


def _is_read_two_ways(waiting: Waiting, shares: Shares) -> bool:
    invoices = {invoice for invoice, _ in shares}
    return len({mention.position for mention in waiting.mentions if mention.invoice in invoices}) < len(invoices)


def _enough_for_a_stranger(matching: Matching, waiting: Waiting) -> list[Clarity]:
    """Digits alone are too little from another customer, a shop's checkout or the tax office, or for a usual fee."""
    if not waiting.mentions:
        return []
    is_other_money = any(word.text in _OF_OTHER_MONEY for word in words_of(waiting.receipt.words))
    if waiting.payer.named or is_other_money or not waiting.receipt.is_at_bank or waiting.left in matching.usual_fees:
        return [Clarity.CLEAR]
    return [Clarity.CLEAR, Clarity.BARE]


def _may_be_its_own(matching: Matching, waiting: Waiting, shares: Shares) -> bool:
    """Whether a customer who quotes another's invoice may have mistyped, as its own invoices fit the amount too."""
    if any(matching.items.for_exactly(waiting.left, waiting.payer.named, waiting.receipt)):
        return True
    own = matching.still_open(matching.belonging_to(waiting.payer.named, waiting.quoted(Clarity.BARE)), waiting)
    return any(each not in shares for each in own) or bool(sets_for(matching, waiting, waiting.payer.named)[0])
