"""What every page uses: the desk, the frame around it, its form, and the way on to the next."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote, urlencode

from flask import abort, current_app, redirect, request, send_file
from werkzeug import Response

from tieout.errors import InputError, Problem, TieoutError
from tieout.money import USD, reporting_in
from tieout.review.desk import Desk, Message
from tieout.review.month import Month
from tieout.review.waiting import StillWorkingError

Result = TypeVar("Result")

UNPROCESSABLE = 422

_NAME_COOKIE = "tieout-name"
_A_YEAR = 366 * 86400


@dataclass(frozen=True)
class Form:
    """What is typed in a form, and what is wrong with it. A problem's `column` is the field that it is about."""

    values: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[Problem] = ()

    @classmethod
    def refused(cls, error: TieoutError) -> "Form":
        """The form that was sent, to be shown again."""
        return cls(request.form, problems_of(error))

    def get(self, name: str) -> str:
        return self.values.get(name, "")

    def about(self, *names: str) -> list[Problem]:
        return [problem for problem in self.problems if problem.column in names]

    def apart_from(self, *names: str) -> list[Problem]:
        return [problem for problem in self.problems if problem.column not in names]


def problems_of(error: TieoutError) -> Sequence[Problem]:
    return error.problems if isinstance(error, InputError) else [Problem("", str(error).removesuffix("."), "")]


def field_error(name: str, found: str, remedy: str = "") -> InputError:
    return InputError(Problem(name, found, remedy, name))


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found


def awaited(work: Callable[[], Result]) -> Result:
    """A page that shows progress asks again by itself. A form could not be sent again, so it waits."""
    while request.method != "GET":
        with suppress(StillWorkingError):
            return work()
    return work()


def month_named(name: str) -> Month:
    return awaited(lambda: desk().month(name)) or abort(404)


def render(template: str, month: Month | None = None, *, status: int | None = None, **values: object) -> Response:
    """A page in its frame. One whose `form` has problems is sent as refused."""
    form = values.setdefault("form", Form())
    company, period = "", month and month.period
    with suppress(InputError):  # The page of that fault needs a frame too.
        company, period = desk().settings.company.name, period or desk().period_in_hand()
    frame = {
        "request": request,
        "company": company or desk().root.name,
        "month": month,
        "period": period,
        "month_name": month.name if month else period and period.name,
        "message": desk().messages.get(request.args.get("said", "")),
        "my_name": request.form.get("by", unquote(request.cookies.get(_NAME_COOKIE, ""))),
    }
    with reporting_in(month.currency if month else USD):
        page = current_app.extensions["templates"].get_template(template).render(frame | values)
    is_refused = isinstance(form, Form) and form.problems
    return Response(
        page.encode(errors="replace"), status or (UNPROCESSABLE if is_refused else 200), mimetype="text/html"
    )


def go_on(address: str, message: Message) -> Response:
    """Answer a form by leading to a page that says what was done. The name in it is remembered for the next."""
    response = redirect(f"{address}?{urlencode({'said': desk().messages.add(message)})}", 303)
    if name := request.form.get("by", "").strip():
        response.set_cookie(_NAME_COOKIE, quote(name[:200]), _A_YEAR, httponly=True, samesite="Strict")
    return response


def way_back(otherwise: str) -> str:
    """The page that a form names as its own, if that is one of the review's."""
    path = request.form.get("back", "")
    return quote(path) if path[:1] == "/" and path[1:2].isalnum() else otherwise


def as_download(path: Path, name: str) -> Response:
    """The file is opened at once, so its folder may then go."""
    return send_file(path, "application/octet-stream", as_attachment=True, download_name=name, conditional=False)
