"""Drafting invoices from the billing book."""

from dataclasses import replace
from pathlib import Path

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from tieout.billing.drafts.formats import FORMATS
from tieout.billing.drafts.last_run import LastRun, last_run
from tieout.billing.drafts.run import BillResult, bill
from tieout.deciding.proposals import Proposal, propose
from tieout.errors import InputError, Problems, TieoutError
from tieout.model.decisions import LINK
from tieout.money import amount_in
from tieout.outputs.model import counted
from tieout.review.billing import books_near, changed_since, decide_for_billing, files_of, questions_of
from tieout.review.desk import Message
from tieout.review.pages.common import Form, as_download, desk, field_error, go_on, render
from tieout.review.pages.fields import typed_day, unless_blank
from tieout.turns import taking_turn
from tieout.workspace import Workspace

pages = Blueprint("invoices", __name__, url_prefix="/invoices")


@pages.get("")
def overview(form: Form | None = None, decisions: Form | None = None) -> Response:
    run, books = last_run(_folder()), books_near(desk().root)
    questions = questions_of(run) if run else []
    usual = {"book": run.book if run else next(iter(books), ""), "format": run.format if run else "xero"}
    return render(
        "invoices.html",
        status=422 if form or decisions else 200,
        form=form or Form(usual),
        decisions=decisions or Form(),
        books=books,
        packages=[(name, package.title) for name, package in FORMATS.items()],
        run=run,
        questions=questions,
        question_fields=[f"to:{question.invoice}" for question in questions],
        changed=_changed_since(run) if run else [],
        files=files_of(run, _folder()) if run else {},
    )


@pages.post("")
def draft() -> Response:
    try:
        day, book = unless_blank("date", typed_day), request.form.get("book", "").strip().strip('"')
        if not book or "\0" in book or not (desk().root / book).is_file():
            raise field_error("book", "is no file", "Give the path of the book_extract.json that the extract wrote.")
        with taking_turn(desk().root):
            result = bill(desk().root, book=desk().root / book, format=request.form.get("format", ""), date=day)
    except TieoutError as error:
        return overview(Form.refused(error))
    return go_on(url_for(".overview"), _said_of(result))


@pages.post("/decide")
def decide() -> Response:
    """Keep the ticked decisions, and draft again as last time."""
    run = last_run(_folder()) or abort(404)
    try:
        with taking_turn(desk().root):
            decide_for_billing(desk().root, Path(run.book), proposals := _ticked(run))
    except TieoutError as error:
        return overview(decisions=Form.refused(error))
    said, decided = f"{counted(len(proposals), 'decision')} kept.", [proposal.decision for proposal in proposals]
    try:
        with taking_turn(desk().root):
            sequel = _said_of(bill(desk().root, book=run.book, format=run.format, date=run.date)).text
    except TieoutError as error:
        sequel = f"Nothing was drafted again. {error}"
    return go_on(url_for(".overview"), Message(said, [sequel], decided=decided))


@pages.get("/<file>")
def download(file: str) -> Response:
    run = last_run(_folder())
    if not (run and file in files_of(run, _folder())):
        abort(404)
    return redirect(url_for(".overview")) if _changed_since(run) else as_download(_folder() / file, file)


def _changed_since(run: LastRun) -> list[str]:
    return changed_since(run, _folder(), Workspace.at(desk().root))


def _folder() -> Path:
    return desk().root / "out"


def _ticked(run: LastRun) -> list[Proposal]:
    ticked, proposals, problems = request.form.getlist("invoices"), [], Problems()
    by, reason = request.form.get("by", ""), request.form.get("reason", "").strip() or "Confirmed in the review"
    for question in (question for question in questions_of(run) if question.invoice in ticked):
        field = f"to:{question.invoice}"
        try:
            to = request.form.get(field, "") if question.word == LINK else ""
            proposals.append(propose(question.word, question.invoice, to, by, reason))
        except InputError as error:
            problems.add(
                replace(one, where=field, column=field) if one.column == "to" else one for one in error.problems
            )
    problems.raise_if_any()
    if not proposals:
        raise field_error("invoices", "None is ticked", "Tick the invoices that you have decided.")
    return proposals


def _said_of(result: BillResult) -> Message:
    drafted = f"{counted(len(result.drafts), 'invoice')} drafted, for {amount_in(result.total, result.currency)}"
    held = f", and {counted(len(result.held_back), 'placement')} held back" if result.held_back else ""
    return Message(f"{drafted if result.drafts else 'Nothing is due to be invoiced'}{held}.")
