"""Signing a month, withdrawing a signature, and the journal for the firm's package."""

from zipfile import ZipFile

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from tieout.closing.signatures import withdrawing
from tieout.closing.signatures.chain import signed_closes
from tieout.closing.typed_decisions import TypedDecisionsError
from tieout.errors import TieoutError
from tieout.review.chart import changed_since_signing
from tieout.review.desk import Message
from tieout.review.effects import compare_figures
from tieout.review.journals import PACKAGES, journal_files
from tieout.review.pages.common import Form, as_download, awaited, desk, field_error, go_on, month_named, render
from tieout.review.pages.fields import typed_text
from tieout.review.periods import title_of
from tieout.review.signing import problems_with_signing, sign_as_shown
from tieout.review.tables.catalogue import listing_named
from tieout.review.tables.listing import View, read_page
from tieout.review.tables.relations import open_relations
from tieout.scratch import PrivateFolder
from tieout.turns import taking_turn

pages = Blueprint("signing", __name__, url_prefix="/months/<name>")


@pages.get("/sign")
def signature(name: str, form: Form | None = None) -> Response:
    month, root = month_named(name), desk().root
    if not month.is_draft:
        is_latest = [close.name for close in signed_closes(root)[-1:]] == [name]
        return render("signed.html", month, form=form or Form(), is_latest=is_latest)
    month, state, _ = awaited(lambda: desk().draft(month.period))
    return render(
        "sign.html",
        month,
        form=form or Form(),
        shown=desk().shown_for_signing.add(state),
        problems=problems_with_signing(root, month.period),
        figures=compare_figures(month, month),
        packages=PACKAGES,
    )


@pages.post("/sign")
def sign(name: str) -> Response:
    month, package = month_named(name), request.form.get("package")
    if not month.is_draft:
        return go_on(
            url_for("months.overview", name=name), Message(f"{month.summary.signed_by} has signed it already.")
        )
    try:
        if not (shown := desk().shown_for_signing.get(request.form.get("shown", ""))):
            raise field_error("", "That page was too old to sign", "This is the month as it is now: look again.")
        by = typed_text("by", "the name of who signs")
        result = sign_as_shown(desk().root, month.period, shown, by, package if package in PACKAGES else None)
        if not result.close_dir:
            raise field_error("", "It was not signed", " ".join(result.reasons_not_signed))
    except TypedDecisionsError:
        raise
    except TieoutError as error:
        return signature(name, Form.refused(error))
    message = Message(f"{title_of(month.period)} is signed.", ["Download its journal, and post it in your package."])
    return go_on(url_for(".journal", name=result.close_dir.name), message)


@pages.post("/withdraw")
def withdraw(name: str) -> Response:
    try:
        with taking_turn(desk().root):
            if not request.form.get("sure"):
                raise field_error("sure", "is not ticked", "Tick it to withdraw the signature.")
            latest = [
                close.signature.signed_at.isoformat() for close in signed_closes(desk().root) if close.name == name
            ]
            if latest != [request.form.get("signed_at")]:
                raise field_error("", "That signature has been withdrawn already", "Nothing was changed.")
            withdrawing.withdraw(name, desk().root)
    except TieoutError as error:
        return signature(name, Form.refused(error))
    reverse = "If its journal was posted, reverse that before you post the next."
    return go_on(url_for("months.overview", name=name), Message("The signature is withdrawn.", [reverse]))


@pages.get("/journal")
def journal(name: str, form: Form | None = None) -> Response:
    month = month_named(name)
    with open_relations(month) as relations:
        tables = {
            table: read_page(relations.engine, listing, View())
            for table in ("journal", "catch-up")
            if (listing := listing_named(table, relations, {}))
        }
    recoded = changed_since_signing(month.chart, desk().settings.accounts)
    return render("journal.html", month, form=form or Form(), tables=tables, packages=PACKAGES, recoded=recoded)


@pages.get("/journal/<package>")
def journal_for(name: str, package: str) -> Response:
    """Several files come as one zip."""
    month, scratch = month_named(name), PrivateFolder(desk().scratch)
    try:
        with taking_turn(desk().root):
            files = journal_files(desk().root, month, package if package in PACKAGES else abort(404), scratch.path)
    except TieoutError as error:
        return journal(name, Form.refused(error))
    if len(files) == 1:
        return as_download(files[0], f"{month.period.name} {files[0].name}")
    with ZipFile(path := scratch.path / "journals.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    return as_download(path, f"{month.period.name} journals for {package}.zip")
