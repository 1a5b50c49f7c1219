"""The downloads: adding them, answering what the reader asks, and the days that they cover."""

from datetime import UTC, date, datetime
from glob import escape

from flask import Blueprint, request, url_for
from werkzeug import Response

from tieout.closing.signatures.chain import signed_closes
from tieout.errors import InputError, Problems, TieoutError
from tieout.model.period import DAY
from tieout.money import amount_in
from tieout.outputs.csv import write_rows
from tieout.outputs.model import counted
from tieout.review.coverage import COVER_WORDS, days_of
from tieout.review.desk import Message
from tieout.review.pages.common import Form, awaited, desk, field_error, go_on, render
from tieout.review.pages.fields import about_field, typed_amount, typed_day, typed_text, unless_blank
from tieout.review.periods import month_of, period_called
from tieout.review.settings_file import KeyPath, add_section, change_settings
from tieout.review.uploads import LARGEST_UPLOAD, PUT_ASIDE, add_download, put_aside, safe_name
from tieout.scratch import PrivateFolder
from tieout.sources.company import currency_named
from tieout.sources.downloads import fits_pattern
from tieout.turns import taking_turn

pages = Blueprint("downloads", __name__)

_BALANCE_COLUMNS = ("account", "date", "currency", "balance")
_LONGEST_NAME = 60


@pages.get("/downloads")
def overview(form: Form | None = None) -> Response:
    survey, signed = awaited(desk().survey), signed_closes(desk().root)
    period = period_called(request.args.get("month", "")) or desk().likely_period()
    middle = period and month_of(period.last_or_max)
    months = [month_of(middle.first_or_min - DAY), middle, month_of(middle.last_or_max + DAY)] if middle else []
    return render(
        "downloads.html",
        form=form or Form(),
        survey=survey,
        to_cover=period,
        calendar={month: days_of(month) for month in months},
        last_signed=signed[-1].signature.last_day if signed else None,
        cover_words=COVER_WORDS,
        largest_upload=LARGEST_UPLOAD,
    )


@pages.post("/downloads")
def upload() -> Response:
    added, known, problems = [], [], Problems()
    try:
        if not (files := [file for file in request.files.getlist("files") if file.filename]):
            raise field_error("files", "No file was chosen", "Choose one or several.")
        with taking_turn(desk().root):
            for file in files:
                with problems.collecting():
                    name, is_new = add_download(desk().root, file.filename or "", file.stream)
                    if is_new:
                        added.append(name)
                    else:
                        known.append(f"{file.filename} is here already, as {name}.")
        problems.raise_if_any()
    except TieoutError as error:
        return overview(Form.refused(error))
    return go_on(url_for(".overview"), Message(f"{counted(len(added), 'file')} added.", known))


@pages.post("/downloads/answer")
def answer() -> Response:
    with taking_turn(desk().root):
        choices = (choice for problem in awaited(desk().survey).all_problems for choice in problem.choices)
        section = request.form.get("section", "").replace("\r\n", "\n")
        if not (choice := next((choice for choice in choices if choice.section == section), None)):
            return go_on(url_for(".overview"), Message("That is no longer asked, so nothing was changed."))
        add_section(desk().root, choice.section)
    later = "That holds for later downloads of the same shape. It is kept under All settings."
    return go_on(url_for(".overview"), Message(f"Understood: {choice.meaning}.", [later]))


@pages.post("/downloads/account")
def name_account() -> Response:
    """With no currency, the file gets that of the account's other files."""
    file, problems = request.form.get("file", ""), Problems()
    try:
        with problems.collecting():
            name = typed_text(f"account of {file}", "a name, such as Savings", longest=_LONGEST_NAME)
        with problems.collecting(), about_field(field := f"currency of {file}"):
            code = unless_blank(field, lambda field: currency_named(typed_text(field), "").code)
        problems.raise_if_any()
        with taking_turn(desk().root):
            survey = awaited(desk().survey)
            if file not in survey.downloads:
                return go_on(url_for(".overview"), Message(f"{file} is gone."))
            fits_others = any(fits_pattern(other, file) for other in survey.downloads.keys() - {file})
            section = "sources", f"./{escape(file)}" if fits_others else file
            changes: dict[KeyPath, object] = {(*section, "account"): name}
            if code := code or survey.currency_of(name):
                changes[(*section, "defaults", "currency")] = code
            change_settings(desk().root, changes)
    except TieoutError as error:
        return overview(Form.refused(error))
    return go_on(url_for(".overview"), Message(f"{file} is of the account {name}{f', in {code}' if code else ''}."))


@pages.post("/downloads/aside")
def set_aside() -> Response:
    with taking_turn(desk().root):
        moved = put_aside(desk().root, name := request.form.get("file", ""))
    said = f'{name} is no longer read. It is in the workspace\'s folder "{PUT_ASIDE}".' if moved else f"{name} is gone."
    return go_on(url_for(".overview"), Message(said))


@pages.post("/downloads/balance")
def state_balance() -> Response:
    """It becomes a small download of its own. One that was typed for the same day before is put aside."""
    accounts = {f"{account.account} {account.currency}": account for account in awaited(desk().survey).accounts}
    problems = Problems()
    try:
        if not (account := accounts.get(request.form.get("account", ""))):
            raise field_error("account", "No account is chosen", "Choose one of those that the downloads have.")
        with problems.collecting():
            day = _typed_day_so_far("day")
        with problems.collecting():
            balance = typed_amount("balance", currency_named(account.currency, "account").decimals)
        problems.raise_if_any()
    except InputError as error:
        return overview(Form.refused(error))
    scratch, name = PrivateFolder(desk().scratch), f"typed balance {account.account} {account.currency} {day}.csv"
    write_rows(
        path := scratch.path / "balance.csv", _BALANCE_COLUMNS, [[account.account, day, account.currency, balance]]
    )
    with taking_turn(desk().root), path.open("rb") as content:
        put_aside(desk().root, safe_name(name))
        add_download(desk().root, name, content)
    said = f"The balance of {account.account} at the end of {day} is {amount_in(balance, account.currency)}."
    return go_on(url_for(".overview"), Message(said))


def _typed_day_so_far(name: str) -> date:
    if (day := typed_day(name)) > datetime.now(UTC).date() + DAY:  # Somewhere it is tomorrow already.
        raise field_error(name, f"{day} has not come yet", "Check the year.")
    return day
