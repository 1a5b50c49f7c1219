"""The review as a web application: its pages, behind its guards."""

import mimetypes
from importlib.resources import files
from typing import Any

from flask import Flask, Response

from tieout.outputs.html import new_templates
from tieout.review.desk import Desk
from tieout.review.guards import Guards, with_strict_headers
from tieout.review.pages import (
    debts,
    decisions,
    downloads,
    exceptions,
    failures,
    invoices,
    months,
    settings,
    signing,
    tables,
)
from tieout.review.pages.wording import FILTERS, GLOBALS
from tieout.review.uploads import LARGEST_REQUEST, MOST_FILES

_PAGES = (settings, downloads, months, exceptions, decisions, debts, tables, signing, invoices, failures)


def new_app(desk: Desk, guards: Guards) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as text/plain, which no browser runs.
    app = Flask("tieout.review")
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_PARTS=MOST_FILES, MAX_FORM_MEMORY_SIZE=2 * 10**6)
    templates = new_templates("tieout.review")
    templates.filters |= FILTERS
    shared: dict[str, Any] = {"url_for": app.url_for, **GLOBALS}
    templates.globals.update(shared)
    app.extensions |= {"desk": desk, "templates": templates}
    app.before_request(guards.check)
    app.after_request(with_strict_headers)
    for module in _PAGES:
        app.register_blueprint(module.pages)

    @app.get("/parts.css")
    def shared_styles() -> Response:
        return Response(
            files("tieout.outputs").joinpath("templates/styles/parts.css").read_bytes(), mimetype="text/css"
        )

    @app.get("/progress")
    def progress() -> Response:
        return Response(desk.work.step, mimetype="text/plain")

    return app
