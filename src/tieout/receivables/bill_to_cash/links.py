"""What people decided that invoices are for: the `link` rows of decisions.csv."""

import re
from collections.abc import Collection

from tieout.engines.duck import Duck
from tieout.errors import Problems, shown
from tieout.receivables.bill_to_cash.placement_ids import PlacementIds
from tieout.sources.decisions import LINK, Decisions

Links = dict[str, list[str]]
"""By an invoice's number in lower case, the placements that it is for. With none, it is for no placement."""


def read_links(engine: Duck, decisions: Decisions, retired: Collection[str] | None) -> Links:
    """A mistyped placement would let the right one be billed again, so it is refused if the `retired` are known."""
    decided = {each: re.findall(r"[^\s,;]+", each.to) for each in decisions.of(LINK)}
    ids = PlacementIds(engine, (word for each, words in decided.items() for word in (each.to, *words)))
    links: Links = {}
    problems = Problems()
    for decision, words in decided.items():
        words = [] if decision.to.lower() == "none" else [decision.to] if ids.on_book(decision.to) else words
        placements = list(dict.fromkeys(ids.on_book(word) or word for word in words))
        unknown = [each for each in placements if each not in ids.fees and retired is not None and each not in retired]
        with problems.collecting():
            if unknown:
                found = f"{shown(unknown[0])} is no placement of the book, live or retired"
                raise decision.refusal(found, "Give the placements' ids, or none.")
            if links.setdefault(decision.key.lower(), placements) != placements:
                raise decision.refusal(f"{shown(decision.key)} is linked twice", "Keep the one that holds.")
    problems.raise_if_any()
    return links


def note_links_that_apply(decisions: Decisions, numbers: Collection[str]) -> list[str]:
    """`numbers` are those of the invoices, in lower case. Gives a warning for each other link."""
    warnings = []
    for each in decisions.of(LINK):
        if each.key.lower() in numbers:
            decisions.applied.add(each)
        else:
            decisions.why_not[each] = "no invoice has that number"
            warnings.append(f"{each.at} links {shown(each.key)}, but no invoice has that number.")
    return warnings
