"""Every decision that was made, and undoing any."""

import json
from contextlib import suppress
from itertools import chain

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from tieout.closing.files import EXCEPTIONS
from tieout.closing.signatures.chain import signed_closes
from tieout.closing.typed_decisions import TypedDecisionsError
from tieout.deciding.proposals import propose, propose_to_undo
from tieout.deciding.trial import trying
from tieout.engines.duck import open_duck
from tieout.errors import TieoutError
from tieout.model.decisions import DECISIONS_FILE, WRITE_OFF, Decision
from tieout.model.keys import digest_in
from tieout.outputs.model import counted
from tieout.review.desk import Message
from tieout.review.month import open_month
from tieout.review.pages.common import Form, desk, go_on, render, way_back
from tieout.review.periods import period_called
from tieout.review.subjects import Subject, subjects_in
from tieout.review.uploads import move_aside
from tieout.sources.decisions import not_undone, read_rows
from tieout.turns import taking_turn
from tieout.workspace import Workspace

pages = Blueprint("decisions", __name__)

_PAGE = 100


@pages.get("/decisions")
def history(form: Form | None = None) -> Response:
    with open_duck() as engine:
        rows = read_rows(engine, desk().root / DECISIONS_FILE)
    sought, page = request.args.get("q", "").strip(), max(request.args.get("page", 1, type=int), 1)
    written_off = {row.key for row in rows if row.word == WRITE_OFF}
    subjects = _subjects_of({key for row in rows for key in (row.key, row.to) if digest_in(key)} | written_off)

    def words_of(row: Decision) -> str:
        about = [subjects[key].words for key in (row.key, row.to) if key in subjects]
        return "\n".join([*row.substance, row.by, row.reason, *about]).casefold()

    found = [row for row in reversed(rows) if sought.casefold() in words_of(row)]
    return render(
        "decisions.html",
        form=form or Form(),
        rows=found[(page - 1) * _PAGE : page * _PAGE],
        subjects=subjects,
        standing=set(not_undone(rows)),
        sought=sought,
        page=page,
        has_more=bool(found[page * _PAGE :]),
    )


@pages.post("/decisions")
def undo() -> Response:
    """It needs no books, so a decision that stops the close can be undone too."""
    wanted, by = set(request.form.getlist("undo")), request.form.get("by", "")
    reason = request.form.get("reason", "").strip() or "Undone in the review"
    try:
        with taking_turn(desk().root):
            with open_duck() as engine:
                standing = not_undone(read_rows(engine, desk().root / DECISIONS_FILE))
            rows = [row for row in standing if json.dumps(row.substance) in wanted]
            proposals = [propose_to_undo(row, standing, by, reason) for row in rows]
            with trying(Workspace.at(desk().root), proposals) as trial:
                trial.keep()
    except TieoutError as error:
        return history(Form.refused(error))
    said = f"{counted(len(trial.proposals), 'decision')} undone." if rows else "That was undone already."
    return go_on(way_back(url_for(".history")), Message(said))


@pages.post("/months/<name>/typed")
def keep_typed(name: str) -> Response:
    """Add the decisions that were typed into the draft's exceptions.csv. The form gives what they lack."""
    period, by, reason = period_called(name) or abort(404), request.form.get("by", ""), request.form.get("reason", "")
    try:
        desk().drafts.published(period)
    except TypedDecisionsError as found:
        if request.form.get("aside"):
            moved = move_aside(desk().root, desk().root / "out" / name / EXCEPTIONS)
            return go_on(url_for("months.overview", name=name), Message(f"The file is now {moved}. It is not read."))
        try:
            proposals = [propose(row.word, row.key, row.to, row.by or by, row.reason or reason) for row in found.typed]
            desk().drafts.decide(period, proposals)
        except TieoutError as error:
            return render("typed.html", form=Form.refused(error), typed=found.typed, name=name)
    return go_on(url_for("months.overview", name=name), Message("The typed decisions are kept."))


def _subjects_of(keys: set[str]) -> dict[str, Subject]:
    """Only months that are at hand are asked, since this page must open when no close can be made."""
    subjects: dict[str, Subject] = {}
    with suppress(TieoutError):
        signed = (open_month(close.name, close.folder) for close in reversed(signed_closes(desk().root)))
        for month in chain(desk().drafts.last_shown(), signed):
            if not (lacking := keys - subjects.keys()):
                break
            subjects |= subjects_in(month, lacking)
    return subjects
