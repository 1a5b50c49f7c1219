"""The queue of exceptions: one at a time with its source rows and its offers, or like ones together."""

from collections import Counter
from collections.abc import Mapping, Sequence

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from tieout.deciding.proposals import Proposal
from tieout.errors import Problems, TieoutError
from tieout.model.decisions import ACCEPT, PAIR
from tieout.outputs.model import counted
from tieout.review.desk import Message
from tieout.review.drafts import standing_decisions
from tieout.review.month import Month
from tieout.review.offers import SUGGESTED, offers_for, offers_for_like, only_suggestion, proposal_from
from tieout.review.pages.common import Form, desk, field_error, go_on, month_named, render
from tieout.review.pages.deciding import keep_decisions, refuse_unless_draft, show_effect
from tieout.review.source_lines import read_source_line
from tieout.review.tables.catalogue import listing_named
from tieout.review.tables.listing import View, read_page
from tieout.review.tables.relations import open_relations
from tieout.review.targets import accounts_to_post_to, targets_for

pages = Blueprint("exceptions", __name__, url_prefix="/months/<name>/exceptions")

_PAGE = 200
_BESIDE = 40  # Of the queue, on each side of the one that is open.
_ROWS_OF_AN_ORDER = 20


@pages.get("")
def queue(name: str, form: Form | None = None) -> Response:
    """All of them, or with `kind` the open ones of a kind, to be decided together."""
    month, kind = month_named(name), request.args.get("kind")
    listed = [one for one in month.open_exceptions if one.kind == kind] if kind else month.exceptions
    page = max(request.args.get("page", 1, type=int), 1)
    shown = listed[(page - 1) * _PAGE : page * _PAGE]
    return render(
        "queue.html",
        month,
        form=form or Form(),
        kind=kind,
        kinds=Counter((exception.kind, exception.name) for exception in month.open_exceptions),
        shown=shown,
        page=page,
        has_more=bool(listed[page * _PAGE :]),
        offers=list(offers_for_like(shown)) if kind and month.is_draft else [],
        targets={"post to": accounts_to_post_to(desk().settings.accounts)} if kind else {},
        count=len(listed),
        only_suggestion=only_suggestion,
    )


@pages.post("")
def decide_together(name: str) -> Response:
    month = month_named(name)
    try:
        message = _decide(month, _proposals(month, _ticked(month), request.form))
    except TieoutError as error:
        return queue(name, Form.refused(error))
    return go_on(url_for(".queue" if month_named(name).open_exceptions else "months.overview", name=name), message)


@pages.post("/together/effect")
def effect_together(name: str) -> Response:
    return show_effect(name, lambda month, form: _proposals(month, _ticked(month), form))


@pages.get("/<key>")
def one(name: str, key: str, form: Form | None = None) -> Response:
    month = month_named(name)
    if not (exception := month.exception(key)):
        if request.args.get("said") and not form:  # A setting has settled it.
            return redirect(url_for(".queue", name=name, said=request.args["said"]))
        decisions = [row for row in standing_decisions(desk().root) if key in (row.key, row.to)]
        return render("settled.html", month, status=409 if form else 404, form=form or Form(), decisions=decisions)
    alike = [other for other in month.exceptions if other.is_open == exception.is_open]
    place = alike.index(exception)
    offers = list(offers_for(exception)) if exception.is_open and month.is_draft else []
    with open_relations(month) as relations:
        source = exception.at and read_source_line(relations.engine, desk().root, month, exception.at)
        chart = desk().settings.accounts
        targets = {offer.word: targets_for(offer.word, exception, relations, chart) for offer in offers if offer.target}
        offers = [offer for offer in offers if offer.value != PAIR or targets[PAIR]]
        listing = listing_named("transactions", relations, {}) if exception.order_id else None
        view = View({"order": exception.order_id or ""}, page_rows=_ROWS_OF_AN_ORDER)
        order_rows = listing and read_page(relations.engine, listing, view)
    page = render(
        "exception.html",
        month,
        form=form or Form({"decision": offers[0].value} if offers and len(exception.candidates) == 1 else {}),
        exception=exception,
        place=place,
        alike=alike,
        beside=alike[max(place - _BESIDE, 0) : place + _BESIDE],
        of_its_kind=sum(other.kind == exception.kind for other in alike),
        source=source,
        order_rows=order_rows,
        offers=offers,
        targets=targets,
    )
    if any(offer.word != ACCEPT for offer in offers):
        desk().drafts.get_ready(month.period)
    return page


@pages.post("/<key>")
def decide(name: str, key: str) -> Response:
    month = month_named(name)
    later = [exception.key for exception in month.open_exceptions]
    try:
        message = _decide(month, _proposals(month, [key], request.form))
    except TieoutError as error:
        return one(name, key, Form.refused(error))
    still_open = [exception.key for exception in month_named(name).open_exceptions]
    remaining = set(still_open)
    following = next((other for other in (*later[later.index(key) :], *still_open) if other in remaining), None)
    address = url_for(".one", name=name, key=following) if following else url_for("months.overview", name=name)
    return go_on(address, message)


@pages.post("/<key>/effect")
def effect(name: str, key: str) -> Response:
    return show_effect(name, lambda month, form: _proposals(month, [key], form))


def _ticked(month: Month) -> list[str]:
    if count := request.form.get("all"):
        keys = [exception.key for exception in month.open_exceptions if exception.kind == request.args.get("kind")]
        if str(len(keys)) != count:
            raise field_error("keys", f"There are now {len(keys):,} of this kind", "Look again.")
        return keys
    if not (keys := request.form.getlist("keys")):
        raise field_error("keys", "None is ticked", "Tick those to decide.")
    if request.form.get("decision") == SUGGESTED:  # Those that have no suggestion stay open.
        return [key for key in keys if f"{SUGGESTED}:{key}" in request.form] or keys
    return keys


def _proposals(month: Month, keys: Sequence[str], form: Mapping[str, str]) -> list[Proposal]:
    refuse_unless_draft(month)
    by_key, proposals, problems = {exception.key: exception for exception in month.exceptions}, [], Problems()
    for exception in map(by_key.get, keys):
        with problems.collecting():
            if not exception:
                raise field_error("", "An exception was settled meanwhile, or has changed", "Nothing was decided.")
            if not exception.is_open:
                raise field_error(
                    "", f"{exception.heading} is decided already, by {exception.by}", "Nothing was added."
                )
            proposals.append(proposal_from(exception, form))
    problems.raise_if_any()
    return proposals


def _decide(month: Month, proposals: Sequence[Proposal]) -> Message:
    first = month.exception(proposals[0].settles or "")
    subject = first.heading if first and len(proposals) == 1 else counted(len(proposals), "exception")
    return keep_decisions(month, proposals, subject)
