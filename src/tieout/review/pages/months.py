"""The month at a glance, the list of months, and two of them side by side."""

from collections.abc import Iterator
from contextlib import suppress

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from tieout.closing.signatures.chain import read_signature
from tieout.errors import InputError
from tieout.model.period import DAY, read_period
from tieout.money import figure
from tieout.outputs.model import Headline, Waterfall
from tieout.review.effects import compare_balances, compare_customers, compare_figures
from tieout.review.month import Month
from tieout.review.pages.common import Form, desk, field_error, month_named, render
from tieout.review.pages.wording import table_address
from tieout.review.periods import drafted_periods, month_of, next_to_sign, period_called, title_of
from tieout.review.signing import problems_with_signing
from tieout.review.tables.catalogue import BRIDGES, listing_named
from tieout.review.tables.listing import View, read_page
from tieout.review.tables.relations import open_relations
from tieout.settings import FILE_NAME

pages = Blueprint("months", __name__)


@pages.get("/")
def home() -> Response:
    """Lead to what is to be done next."""
    if not (desk().root / FILE_NAME).exists() and not desk().period_in_hand():
        return redirect(url_for("settings.company"))
    if not desk().period_in_hand() and desk().survey().all_problems:
        return redirect(url_for("downloads.overview"))
    period = desk().likely_period()
    return redirect(url_for(".overview", name=period.name) if period else url_for("downloads.overview"))


@pages.get("/months/<name>")
def overview(name: str) -> Response:
    month = month_named(name)
    with open_relations(month) as relations:
        tables = {
            table: read_page(relations.engine, listing, View())
            for table in ("balances", "accounts", "ages")
            if (listing := listing_named(table, relations, {}))
        }
    return render(
        "month.html",
        month,
        problems=problems_with_signing(desk().root, month.period) if month.is_draft else [],
        headlines=list(_headlines(month)),
        bridges=list(_bridges(month)),
        tables=tables,
        earlier=month_of(month.period.first_or_min - DAY),
        later=month_of(month.period.last_or_max + DAY),
    )


@pages.get("/months")
def all_months() -> Response:
    form = Form(request.args)
    if typed := request.args.get("period", "").strip():
        with suppress(InputError):
            if period := period_called(read_period(typed, None, None).name):
                return redirect(url_for(".overview", name=period.name))
        form = Form(request.args, field_error("period", "is not a period", "Write 2026-11, 2026-Q4 or 2026.").problems)
    root = desk().root
    kept = {name: (folder, read_signature(folder)) for name, folder in reversed(desk().kept_closes().items())}
    signed = {name: signature for name, (_, signature) in kept.items() if name == signature.period.name}
    withdrawn = {name: signature for name, (_, signature) in kept.items() if name not in signed}
    drafts = sorted({*drafted_periods(root), *filter(None, [next_to_sign(root)])}, key=str, reverse=True)
    titles = {period.name: f"{title_of(period)}, draft" for period in drafts}
    titles |= {name: f"{title_of(signature.period)}, signed" for name, signature in signed.items()}
    titles |= {name: f"{title_of(one.period)}, withdrawn (no. {one.edition})" for name, one in withdrawn.items()}
    return render("months.html", form=form, drafts=drafts, signed=signed, withdrawn=withdrawn, titles=titles)


@pages.get("/compare")
def compare() -> Response:
    before, after = (month_named(request.args.get(side) or abort(404)) for side in ("before", "after"))
    comparisons = {
        "Figures": compare_figures(before, after),
        "Closing balances": compare_balances(before, after),
        "The customers whose cash moved most": compare_customers(before, after),
    }
    rows = {title: [(*change, change.difference) for change in changes] for title, changes in comparisons.items()}
    return render("compare.html", after, before=before, comparisons=rows)


def _headlines(month: Month) -> Iterator[Headline]:
    def rows(table: str, **filters: str) -> str:
        return table_address(month.name, table, filters)

    summary, revenue = month.summary, month.summary.revenue
    collected = rows("transactions", counted="true")
    yield Headline("Cash collected", revenue["net"], "less refunds, before fees", "lead", collected)
    if revenue["prior_periods"]:
        link = rows("prior-periods", cash="true")
        yield Headline("Prior periods", revenue["prior_periods"], "the change in their cash collected", link=link)
    if "earned" in revenue:
        link = rows("earned-bridge", step="Earned") if summary.bank_bridge else rows("balances")
        yield Headline("Earned", revenue["earned"], "in the books, without tax", link=link)
    yield Headline("Fees", revenue["fees"], "of the processors", link=rows("transactions", kind="fees", month="true"))
    yield Headline("In transit", summary.in_transit, "not yet at the bank", link=rows("payouts", status="in transit"))
    if (owed := summary.receivables["owed"]) is not None:
        yield Headline(
            "Owed by customers", owed, f"{figure(summary.receivables['overdue'])} overdue", link=rows("debtors")
        )


def _bridges(month: Month) -> Iterator[Waterfall]:
    summary, revenue = month.summary, month.summary.revenue
    if not summary.bank_bridge:
        return
    to_bank = [(level.step, level.amount) for level in summary.bank_bridge]
    subtotals = {level.step for level in summary.bank_bridge if level.is_subtotal}
    between = [(step.step, step.amount) for step in summary.earned_bridge]
    to_earned = [("Cash collected", revenue["net"]), *between, ("Earned", revenue["earned"])]
    for table, steps in ("bank-bridge", to_bank), ("earned-bridge", to_earned if between else []):
        known = [(label, amount) for label, amount in steps if amount is not None]
        if steps and len(known) == len(steps):  # A step with no value cannot be drawn.
            links = {label: table_address(month.name, table, {"step": label}) for label, _ in known}
            yield Waterfall(BRIDGES[table][0], known[0], known[1:-1], known[-1], subtotals, links)
