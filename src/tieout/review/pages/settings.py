"""The company, its chart of accounts, and the rest of tieout.toml."""

from collections.abc import Callable
from hashlib import sha256
from zoneinfo import available_timezones

from flask import Blueprint, request, url_for
from werkzeug import Response

from tieout.closing.signatures.chain import signed_closes
from tieout.currencies import DECIMALS
from tieout.deciding.proposals import LONGEST_TEXT
from tieout.errors import Problems, TieoutError, shown
from tieout.review.advice import filled_in
from tieout.review.chart import chart_changes, chart_fields, codes_of_both_kinds
from tieout.review.desk import Message
from tieout.review.pages.common import Form, awaited, desk, field_error, go_on, render, way_back
from tieout.review.pages.fields import about_field, typed_amount, typed_day, typed_text, unless_blank
from tieout.review.settings_file import KeyPath, change_settings, parse_change, save_settings, settings_text
from tieout.settings import FILE_NAME
from tieout.sources.company import currency_named
from tieout.starting import init, zone_named
from tieout.turns import taking_turn

pages = Blueprint("settings", __name__)


@pages.get("/company")
def company(form: Form | None = None) -> Response:
    settings, is_new = desk().settings, not (desk().root / FILE_NAME).exists()
    values = {
        "company": settings.company.name,
        "currency": "" if is_new and not signed_closes(desk().root) else settings.company.currency.upper(),
        "timezone": settings.timezone or "",
        "materiality": f"{settings.company.materiality:f}" if settings.company.materiality else "",
        "start": str(settings.close.start or ""),
        "payout_days": str(settings.close.payout_days),
    }
    zones = sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")
    return render("company.html", form=form or Form(values), is_new=is_new, currencies=sorted(DECIMALS), zones=zones)


@pages.post("/company")
def save_company() -> Response:
    root = desk().root
    try:
        with taking_turn(root):
            changes = _typed_company()
            if is_new := not (root / FILE_NAME).exists():
                name, currency, zone = typed_text("company"), _typed_currency(), _typed_zone()
                init(root, company=name, currency=currency, timezone=zone, downloads=True)
            change_settings(root, changes)
    except TieoutError as error:
        return company(Form.refused(error))
    return go_on(url_for("downloads.overview" if is_new else ".company"), Message("The company is saved."))


@pages.get("/chart")
def chart(form: Form | None = None) -> Response:
    survey = awaited(desk().survey)
    fields = chart_fields(desk().settings.accounts, survey.accounts)
    form = form or Form({field.name: field.given for field in fields})
    return render("chart.html", form=form, fields=fields, ledger_lines=survey.ledger_lines)


@pages.post("/chart")
def save_chart() -> Response:
    accounts, problems, typed = awaited(desk().survey).accounts, Problems(), {}
    try:
        with taking_turn(desk().root):
            fields = chart_fields(desk().settings.accounts, accounts)
            for field in fields:
                with problems.collecting():
                    typed[field.name] = typed_text(field.name) if field.name in request.form else field.given
            problems.raise_if_any()
            problems.add(codes_of_both_kinds(fields, typed))
            problems.raise_if_any()
            change_settings(desk().root, chart_changes(fields, typed))
    except TieoutError as error:
        return chart(Form.refused(error))
    return go_on(url_for(".chart"), Message("The chart of accounts is saved."))


@pages.get("/settings")
def all_settings(form: Form | None = None) -> Response:
    text = settings_text(desk().root)
    return render("settings.html", form=form or Form({"text": text}), shown=_digest(text), saved=text)


@pages.post("/settings")
def save_all_settings() -> Response:
    try:
        with taking_turn(desk().root):
            saved, text = settings_text(desk().root), request.form.get("text", "")
            if request.form.get("shown") != _digest(saved):
                remedy = "What it has now is below. Bring that into your text, and save again."
                raise field_error("changed", "The file has changed since this page was shown", remedy)
            with about_field("text"):
                save_settings(desk().root, text)
    except TieoutError as error:
        return all_settings(Form.refused(error))
    return go_on(url_for(".all_settings"), Message("The settings are saved."))


@pages.post("/settings/one")
def take_advice() -> Response:
    """Make the setting that a message advises."""
    section, key, value = (request.form.get(name, "") for name in ("section", "key", "value"))
    try:
        with taking_turn(desk().root), about_field("typed"):
            if "typed" in request.form:
                value = filled_in(value, typed_text("typed", "an answer", longest=LONGEST_TEXT))
            change_settings(desk().root, parse_change(section, key, value))
    except TieoutError as error:
        return render("advice.html", form=Form.refused(error))
    return go_on(
        way_back(url_for(".all_settings")), Message("That is saved.", [f"It is under All settings, as {key} = {value}"])
    )


def _typed_company() -> dict[KeyPath, object]:
    readers: dict[KeyPath, Callable[[], object]] = {
        ("company", "name"): lambda: typed_text("company", "the company's name"),
        ("company", "currency"): _typed_currency,
        ("timezone",): _typed_zone,
        ("company", "materiality"): lambda: unless_blank("materiality", _typed_materiality),
        ("close", "start"): lambda: unless_blank("start", _typed_start),
        ("close", "payout_days"): lambda: unless_blank("payout_days", _typed_payout_days),
    }
    changes, problems = {}, Problems()
    for key, read in readers.items():
        with problems.collecting():
            changes[key] = read()
    problems.raise_if_any()
    return changes


def _typed_currency() -> str:
    with about_field("currency"):
        code = currency_named(typed_text("currency", "its code, such as EUR"), "").code
    for close in signed_closes(desk().root)[-1:]:
        _refuse_unless_as_signed("currency", code, close.signature.currency)
    return code


def _typed_zone() -> str | None:
    with about_field("timezone"):
        zone = unless_blank("timezone", lambda name: zone_named(typed_text(name)))
    for close in signed_closes(desk().root)[-1:]:
        _refuse_unless_as_signed("timezone", zone, close.signature.timezone)
    return zone


def _refuse_unless_as_signed(name: str, typed: str | None, signed: str | None) -> None:
    if typed != signed:
        raise field_error(name, f"Months are signed with {signed or 'none'}", "They add up only while it stays so.")


def _typed_materiality(name: str) -> object:
    if (amount := typed_amount(name, 2)) < 0:
        raise field_error(name, "is below zero", "Give an amount of 0 or more.")
    return amount


def _typed_start(name: str) -> object:
    day, signed = typed_day(name), signed_closes(desk().root)
    if signed and day > signed[0].signature.first_day:
        raise field_error(name, f"{signed[0].name} is signed already", "The books open with it. Leave this blank.")
    return day


def _typed_payout_days(name: str) -> int:
    text = typed_text(name)
    if not (text.isascii() and text.isdigit() and int(text) <= 366):
        raise field_error(name, f"{shown(text)} is not a number of days", "Give one from 0 to 366.")
    return int(text)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
