"""What every page that takes a decision does: show what it would do, and keep it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from flask import request
from werkzeug import Response

from tieout.deciding.proposals import Proposal
from tieout.errors import TieoutError
from tieout.model.decisions import ACCEPT
from tieout.review.desk import Message
from tieout.review.effects import effect_of
from tieout.review.month import Month
from tieout.review.pages.common import Form, desk, field_error, month_named, render

Proposing = Callable[[Month, Mapping[str, str]], Sequence[Proposal]]


def refuse_unless_draft(month: Month) -> None:
    if not month.is_draft:
        raise field_error("", "This month has been signed meanwhile", "Nothing was decided.")


def show_effect(name: str, proposals_in: Proposing) -> Response:
    """What the form's decision would do, as a part of the page. Nothing is kept."""
    try:
        month = month_named(name)
        proposals = proposals_in(month, request.form.to_dict() | {"by": "-", "reason": "-"})
        effect = effect_of(month, desk().drafts.preview(month.period, proposals), proposals)
        page = render("effect.html", month, effect=effect)
    except TieoutError as error:
        return render("effect.html", form=Form.refused(error), effect=None)
    desk().drafts.get_ready(month.period)
    return page


def keep_decisions(month: Month, proposals: Sequence[Proposal], subject: str) -> Message:
    decided = [proposal.decision for proposal in desk().drafts.decide(month.period, proposals)]
    if not decided:
        return Message("That was decided already, so nothing was added.")
    said = f"{'Accepted' if decided[0].word == ACCEPT else 'Decided'}: {subject}."
    with suppress(TieoutError):  # The decision is kept. The next page says what else is wrong.
        return Message(said, effect=effect_of(month, month_named(month.name), proposals), decided=decided)
    return Message(said, decided=decided)
