"""What people decided that invoices are for: the `link` rows of decisions.csv."""

import re
from collections.abc import Collection

from tieout.billing.bill_to_cash.placement_ids import PlacementIds
from tieout.engines.duck import Duck
from tieout.errors import Problems, shown
from tieout.model.decisions import LINK, Decisions

Links = dict[str, list[str]]
"""By an invoice's number in lower case, the placements that it is for. With none, it is for no placement."""


def read_links(engine: Duck, decisions: Decisions, retired: Collection[str] | None) -> Links:
    """Read the links. A mistyped id would let the right one be billed again, so it is refused if it can be told."""
    decided = {decision: re.findall(r"[^\s,;]+", decision.to) for decision in decisions.of(LINK)}
    ids = PlacementIds(engine, (word for decision, words in decided.items() for word in (decision.to, *words)))
    links: Links = {}
    problems = Problems()
    for decision, words in decided.items():
        words = [] if decision.to.lower() == "none" else [decision.to] if ids.on_book(decision.to) else words
        placements = list(dict.fromkeys(ids.on_book(word) or word for word in words))
        unknown = [
            placement
            for placement in placements
            if placement not in ids.fees and retired is not None and placement not in retired
        ]
        with problems.collecting():
            if unknown:
                found = f"{shown(unknown[0])} is not a placement in the book, live or retired"
                raise decision.refusal(found, "Give the placements' ids, or none.")
            if links.setdefault(decision.key.lower(), placements) != placements:
                raise decision.refusal(f"{shown(decision.key)} is linked twice", "Undo one of the two decisions.")
    problems.raise_if_any()
    return links


def note_links_that_apply(decisions: Decisions, numbers: Collection[str]) -> list[str]:
    """Mark the links to these numbers, which are in lower case, as applied. Gives a warning for each other."""
    warnings = []
    for link in decisions.of(LINK):
        if link.key.lower() in numbers:
            decisions.applied.add(link)
        else:
            decisions.why_not[link] = "no invoice has that number"
            warnings.append(f"{link.at} links {shown(link.key)}, but no invoice has that number.")
    return warnings
