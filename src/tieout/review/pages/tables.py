"""Tables, the line of a download behind each row, and search."""

from collections.abc import Iterator, Mapping

from flask import Blueprint, abort, request
from werkzeug import Response

from tieout.closing.files import WORKBOOK
from tieout.money import reporting_in
from tieout.outputs.workbook import write_workbook
from tieout.review.journals import draft_workbook
from tieout.review.month import Month
from tieout.review.pages.common import as_download, desk, month_named, render
from tieout.review.source_lines import read_source_line, split_location
from tieout.review.tables.catalogue import listing_named, titles_of_tables
from tieout.review.tables.listing import Listing, ListingPage, View, read_page
from tieout.review.tables.of_rows import way_to_the_bank
from tieout.review.tables.relations import Relations, open_relations
from tieout.review.tables.saving import as_sheet, save_as_csv
from tieout.scratch import PrivateFolder
from tieout.turns import taking_turn

pages = Blueprint("tables", __name__, url_prefix="/months/<name>")

_FOUND_IN_EACH = 8
_LONGEST_SEARCH = 200


@pages.get("/tables")
def index(name: str) -> Response:
    month = month_named(name)
    return render("tables.html", month, titles=titles_of_tables(month))


@pages.get("/tables/<table>")
def table(name: str, table: str) -> Response:
    form = request.args.get("save")
    month = _with_final_files(name) if form else month_named(name)
    with open_relations(month) as relations, reporting_in(month.currency):
        listing = listing_named(table, relations, request.args) or abort(404)
        view = _view_of(listing)
        if form not in ("csv", "xlsx"):
            page = read_page(relations.engine, listing, view)
            return render("listing.html", month, table=table, page=page)
        scratch, file_name = PrivateFolder(desk().scratch), f"{month.period.name} {table}.{form}"
        path = scratch.path / f"table.{form}"
        if form == "csv":
            return as_download(save_as_csv(relations, listing, view, path), file_name)
        write_workbook(path, [as_sheet(relations.engine, listing, view)])
        return as_download(path, file_name)


@pages.get("/files/<file>")
def file(name: str, file: str) -> Response:
    """One that the close wrote. The workbook is made if it did not."""
    month, scratch = _with_final_files(name), PrivateFolder(desk().scratch)
    file_name, path = f"{month.period.name} {file}", scratch.path / WORKBOOK
    if month.has(file):
        return as_download(month.folder / file, file_name)
    if file != WORKBOOK:
        abort(404)
    if month.is_draft:
        with taking_turn(desk().root):
            return as_download(draft_workbook(desk().root, month, scratch.path), file_name)
    with open_relations(month) as relations, reporting_in(month.currency):
        write_workbook(path, (as_sheet(relations.engine, listing, View()) for _, listing in _all_listings(relations)))
    return as_download(path, file_name)


@pages.get("/source")
def source(name: str) -> Response:
    """A line of a download, and all that the books made of it."""
    month, at = month_named(name), request.args.get("at", "")
    file, line = split_location(at) or abort(404)
    with open_relations(month) as relations:
        found = {
            table: read_page(relations.engine, listing, View({"at": at}))
            for table in ("transactions", "postings")
            if (listing := listing_named(table, relations, {}))
        }
        source_line = read_source_line(relations.engine, desk().root, month, at)
        way = way_to_the_bank(relations, file, line)
    exceptions = [exception for exception in month.exceptions if exception.at == at]
    return render("source.html", month, at=at, source=source_line, way=way, found=found, exceptions=exceptions)


@pages.get("/search")
def search(name: str) -> Response:
    month, sought = month_named(name), _sought(request.args)
    found = _found_in(month, sought) if sought else {}
    elsewhere = []
    if sought and not found:  # A signed month keeps its rows when its downloads have gone.
        others = (month_named(other) for other in reversed(desk().kept_closes()) if other != name)
        elsewhere = [other for other in others if not other.is_withdrawn and _found_in(other, sought)]
    return render("search.html", month, sought=sought, found=found, elsewhere=elsewhere)


def _with_final_files(name: str) -> Month:
    """Just after a decision, a draft's own files do not yet say who made it."""
    month = month_named(name)
    return desk().drafts.published(month.period).month if month.is_draft else month


def _all_listings(relations: Relations) -> Iterator[tuple[str, Listing]]:
    for table in titles_of_tables(relations.month):
        if listing := listing_named(table, relations, {}):
            yield table, listing


def _found_in(month: Month, sought: str) -> dict[str, ListingPage]:
    view = View(sought=sought, page_rows=_FOUND_IN_EACH)
    with open_relations(month) as relations:
        pages = {table: read_page(relations.engine, listing, view) for table, listing in _all_listings(relations)}
    return {table: page for table, page in pages.items() if page.count}


def _view_of(listing: Listing) -> View:
    asked = request.args
    sort = asked.get("sort", 0, type=int)
    return View(
        filters={name: asked[name] for name in listing.filters if name in asked},
        sought=_sought(asked),
        sorted_by=abs(sort) - 1 if sort else None,
        is_descending=sort < 0,
        page=max(asked.get("page", 1, type=int), 1),
    )


def _sought(asked: Mapping[str, str]) -> str:
    return " ".join(asked.get("q", "").split())[:_LONGEST_SEARCH]
