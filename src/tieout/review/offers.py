"""The decisions that an exception offers, in a controller's words: first the likely ones, and then the others."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tieout.closing.saved_exceptions import SavedCandidate, SavedException
from tieout.deciding.proposals import Proposal, propose, propose_for
from tieout.errors import InputError, Problem
from tieout.model.decisions import (
    ACCEPT,
    ALLOCATE,
    LINK,
    NOT_A_RECEIPT,
    OPENING,
    PAIR,
    POST_TO,
    SAME_CUSTOMER,
    SUPPLIER,
    TAKE_BACK,
    WRITE_OFF,
)
from tieout.review.open_debts import OpenDebt

SUGGESTED = "suggested"
"""Among like exceptions, the choice of each one's own only suggestion."""

_NOTHING_CHOSEN = Problem("decision", "Nothing is chosen", "Choose one of these.", "decision")
_OF_BANK_LINES = ("receipt_unallocated", "receipt_going_back", "line_without_payout")
_OF_ROWS_WITH_A_KIND = ("unknown_kind", "sent_to_others")


class _Wording(NamedTuple):
    label: str  # {key} is the invoice or the party that it is about.
    meaning: str
    suggestion: str = "{words}"  # For a candidate.
    target: str = ""  # The label of its field, if it needs one.
    hint: str = ""


_WORDINGS = {
    ALLOCATE: _Wording(
        "Allocate it to invoices",
        "It settles what is open on them.",
        "Allocate to {words}",
        "Invoice numbers",
        "Put a space between several. For a part of one, write INV-1031=1200.50.",
    ),
    PAIR: _Wording(
        "Pair it with its other end",
        "The two are one move between your own accounts.",
        "Pair with the {words}",
        "The other end",
    ),
    LINK: _Wording(
        "Link {key} to its placements",
        "They count as billed.",
        target="Placements",
        hint="Put a space between several, or write none.",
    ),
    SAME_CUSTOMER: _Wording(
        "{key} is the same as another customer", "They are one customer from now on.", target="That customer"
    ),
    NOT_A_RECEIPT: _Wording("It is no customer's money", "Such as interest or a loan. You code it in your package."),
    SUPPLIER: _Wording("{key} is a supplier", "What you pay them is a purchase, in every month."),
    WRITE_OFF: _Wording("Write off the rest of {key}", "It goes to bad debts."),
    OPENING: _Wording(
        "It is from before the books start", "It goes to opening balances, in no journal.", "From before: {words}"
    ),
    POST_TO: _Wording(
        "Post it to an account", "Its money goes there.", "Post {words}", "Account", "The name or code of any account."
    ),
    TAKE_BACK: _Wording("Reverse the signed row", "This month takes it back, as a prior period."),
    ACCEPT: _Wording("Accept it as it is", "No figure changes. Your reason stays on record."),
}


@dataclass(frozen=True)
class Offer:
    value: str  # Of its radio button.
    word: str
    label: str
    meaning: str
    is_suggested: bool = False
    target: str = ""
    hint: str = ""
    every_month: str = ""  # The label of a field for words that make it hold from now on.

    @property
    def field(self) -> str:
        return _field_of(self.word)


def offers_for(exception: SavedException) -> Iterator[Offer]:
    yield from map(_offer_of, exception.candidates)
    suggested = {candidate.decision for candidate in exception.candidates if not candidate.to}
    for word in (word for word in exception.open_choices if word not in suggested):
        yield _offer_on(word, exception.key_for(word, ""), _every_month(exception, word))


def offers_for_like(exceptions: Sequence[SavedException]) -> Iterator[Offer]:
    """Those that need nothing to be said of each."""
    if any(map(only_suggestion, exceptions)):
        meaning = "Any that has none, or several, stays open."
        yield Offer(SUGGESTED, SUGGESTED, "Take the suggestion beside each", meaning, is_suggested=True)
    for word, wording in _WORDINGS.items():
        if (word == POST_TO or not wording.target) and any(word in exception.open_choices for exception in exceptions):
            yield _offer_on(word, "each")


def offers_for_debt(debt: OpenDebt) -> list[Offer]:
    return [_offer_on(word, key) for word, key in _keys_of(debt).items()]


def proposal_on_debt(debt: OpenDebt | None, form: Mapping[str, str]) -> Proposal:
    if not debt:
        raise InputError(Problem("", "This invoice is no longer open", "Nothing was decided."))
    if (word := form.get("decision", "")) not in (keys := _keys_of(debt)):
        raise InputError(_NOTHING_CHOSEN)
    return propose(word, keys[word], form.get(f"to_{_field_of(word)}", ""), form.get("by", ""), form.get("reason", ""))


def _keys_of(debt: OpenDebt) -> dict[str, str]:
    """The decisions that need no exception, each with its key."""
    return ({WRITE_OFF: debt.number} if debt.owed > 0 else {}) | {SAME_CUSTOMER: debt.customer}


def proposal_from(exception: SavedException, form: Mapping[str, str]) -> Proposal:
    """What a form asks for. A suggestion needs no other reason than itself."""
    choice, by, reason = form.get("decision", ""), form.get("by", ""), form.get("reason", "")
    if not choice:
        raise InputError(_NOTHING_CHOSEN)
    if choice == SUGGESTED and not (choice := form.get(f"{SUGGESTED}:{exception.key}", "")):
        found = f"There is not just one suggestion for {exception.heading}"
        raise InputError(Problem("decision", found, "Untick it, or choose again.", "decision"))
    for candidate in exception.candidates:
        if choice == _value_of(candidate):
            reason = reason.strip() or f"As suggested: {_label_of(candidate)}"
            return propose(candidate.decision, candidate.key, candidate.to, by, reason, exception.key)
    if choice not in exception.open_choices:
        found = f"That is no longer on offer for {exception.heading}"
        raise InputError(Problem("decision", found, "Look again.", "decision"))
    field = _field_of(choice)
    to, words = form.get(f"to_{field}", ""), form.get(f"words_{field}", "").strip()
    if words and _every_month(exception, choice):
        return propose(choice, words, to, by, reason, exception.key)
    return propose_for(exception, choice, to, by, reason)


def only_suggestion(exception: SavedException) -> Offer | None:
    return _offer_of(exception.candidates[0]) if len(exception.candidates) == 1 else None


def _field_of(word: str) -> str:
    """What the names of a decision's fields end with."""
    return word.replace(" ", "_")


def _offer_on(word: str, key: str, every_month: str = "") -> Offer:
    label, meaning, _, target, hint = _WORDINGS[word]
    return Offer(word, word, label.format(key=key), meaning, False, target, hint, every_month)


def _offer_of(candidate: SavedCandidate) -> Offer:
    return Offer(_value_of(candidate), candidate.decision, _label_of(candidate), "", is_suggested=True)


def _value_of(candidate: SavedCandidate) -> str:
    """It names the decision itself, so that a page which has grown old cannot pick another."""
    return json.dumps([candidate.decision, candidate.key, candidate.to])


def _label_of(candidate: SavedCandidate) -> str:
    return _WORDINGS[candidate.decision].suggestion.format(words=candidate.words)


def _every_month(exception: SavedException, word: str) -> str:
    if word in (NOT_A_RECEIPT, POST_TO) and exception.kind in _OF_BANK_LINES:
        return "Do the same in every month, for lines with these words"
    if word == POST_TO and exception.kind in _OF_ROWS_WITH_A_KIND:
        return "Do the same in every month, for rows of this kind"
    return ""
