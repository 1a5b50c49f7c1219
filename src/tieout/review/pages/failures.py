"""The pages for what cannot be shown yet, or at all."""

from flask import Blueprint, request
from werkzeug import Response
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from tieout.closing.typed_decisions import TypedDecisionsError
from tieout.errors import Problem, RunError, TieoutError, disk_errors
from tieout.review.pages.common import UNPROCESSABLE, desk, problems_of, render
from tieout.review.uploads import LARGEST_UPLOAD, MOST_FILES
from tieout.review.waiting import StillWorkingError

pages = Blueprint("failures", __name__)

_FIELDS_THAT_ARE_NOT_TYPED = ("back", "shown", "decision", "undo")


@pages.app_errorhandler(StillWorkingError)
def still_working(_: StillWorkingError) -> Response:
    response = render("working.html", status=202, step=desk().work.step)
    response.headers["Refresh"] = "0"
    return response


@pages.app_errorhandler(TypedDecisionsError)
def typed_decisions(error: TypedDecisionsError) -> Response:
    return render("typed.html", status=UNPROCESSABLE, typed=error.typed, name=error.folder.name)


@pages.app_errorhandler(TieoutError)
def stopped(error: TieoutError) -> Response:
    return _failure("Something needs mending first", UNPROCESSABLE, *problems_of(error))


@pages.app_errorhandler(OSError)
def disk_refused(error: OSError) -> Response:
    try:
        with disk_errors():
            raise error
    except RunError as in_words:
        return stopped(in_words)


@pages.app_errorhandler(RequestEntityTooLarge)
def too_large(_: RequestEntityTooLarge) -> Response:
    limit = f"The review takes up to {MOST_FILES} files and {LARGEST_UPLOAD // 10**6} MB at a time"
    request.form = ImmutableMultiDict()  # Reading it would only fail again.
    return _failure("That is too large", 413, Problem("", limit, f"Copy larger files into {desk().root / 'sources'}."))


@pages.app_errorhandler(HTTPException)
def not_here(error: HTTPException) -> Response:
    if error.code == 500:
        found, remedy = "This is a fault in tieout", "Its details are in the terminal where the review was started."
        return _failure("Something went wrong", 500, Problem("", found, remedy))
    problem = Problem("", "No page has this address", "It may be of something that has changed since.")
    return _failure("Nothing here", error.code or 404, problem)


def _failure(title: str, status: int, *problems: Problem) -> Response:
    typed = {name: text for name, text in request.form.items() if text and name not in _FIELDS_THAT_ARE_NOT_TYPED}
    return render("failure.html", status=status, title=title, problems=problems, typed=typed)
