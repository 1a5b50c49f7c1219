"""One invoice: what was posted to it in each month, and what may be decided on it while it is open."""

from collections.abc import Iterator, Mapping

from flask import Blueprint, request, url_for
from werkzeug import Response

from tieout.closing.signatures.chain import signed_closes
from tieout.deciding.proposals import Proposal
from tieout.errors import TieoutError
from tieout.model.decisions import SAME_CUSTOMER
from tieout.review.month import Month, open_month
from tieout.review.offers import offers_for_debt, proposal_on_debt
from tieout.review.open_debts import open_debt
from tieout.review.pages.common import Form, desk, go_on, month_named, render
from tieout.review.pages.deciding import keep_decisions, refuse_unless_draft, show_effect
from tieout.review.tables.catalogue import listing_named
from tieout.review.tables.listing import ListingPage, View, read_page
from tieout.review.tables.relations import open_relations
from tieout.review.targets import customers_to_merge_with

pages = Blueprint("debts", __name__, url_prefix="/months/<name>/invoice")


@pages.get("")
def invoice(name: str, form: Form | None = None) -> Response:
    month, number = month_named(name), request.args.get("number", "")
    with open_relations(month) as relations:
        debt = open_debt(relations, number)
        offers = offers_for_debt(debt) if debt and month.is_draft else []
        targets = {SAME_CUSTOMER: customers_to_merge_with(relations)} if offers else {}
    history = [(close, page) for close in _closes_up_to(month) if (page := _postings(close, number)) and page.count]
    values = {"number": number, "debt": debt, "history": history, "offers": offers, "targets": targets}
    return render("debt.html", month, status=None if debt or history else 404, form=form or Form(), **values)


@pages.post("")
def decide(name: str) -> Response:
    month = month_named(name)
    try:
        proposal = _proposal(month, request.form)
        word, key, to = proposal.decision.substance
        message = keep_decisions(month, [proposal], f"{key} is {to}" if word == SAME_CUSTOMER else f"{word} {key}")
    except TieoutError as error:
        return invoice(name, Form.refused(error))
    return go_on(url_for("tables.table", name=name, table="debtors"), message)


@pages.post("/effect")
def effect(name: str) -> Response:
    return show_effect(name, lambda month, form: [_proposal(month, form)])


def _proposal(month: Month, form: Mapping[str, str]) -> Proposal:
    refuse_unless_draft(month)
    with open_relations(month) as relations:
        return proposal_on_debt(open_debt(relations, request.args.get("number", "")), form)


def _closes_up_to(month: Month) -> Iterator[Month]:
    """A month that follows a signed one opens with the debtors' total alone, so the signed ones have the rest."""
    for close in signed_closes(desk().root):
        if close.next_day <= month.period.first_or_min:
            yield open_month(close.name, close.folder)
    yield month


def _postings(month: Month, number: str) -> ListingPage | None:
    with open_relations(month) as relations:
        listing = listing_named("postings", relations, filters := {"invoice": number})
        return read_page(relations.engine, listing, View(filters)) if listing else None
