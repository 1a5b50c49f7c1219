"""The commands that close a month: in the browser or here, with its decisions and its signature."""

import logging
import shutil
import textwrap
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

import click

from tieout.cli.console import (
    config_option,
    finish,
    json_option,
    say,
    say_json,
    say_result,
    say_table,
    workspace_argument,
    xlsx_option,
)
from tieout.cli.revenue import from_option, memory_limit_option, period_option, to_option
from tieout.errors import MAX_SHOWN
from tieout.money import reporting_in
from tieout.outputs.model import counted

if TYPE_CHECKING:
    from tieout.closing.result import CloseResult
    from tieout.deciding.decide import DecideResult

_OF_DEBTORS = {"owed": "Owed by customers", "overdue": "Of which overdue", "unallocated": "Unapplied cash"}


@click.command()
@workspace_argument
@period_option
@from_option
@to_option
@click.option("--out", metavar="FOLDER", help="Default: WORKSPACE/out/PERIOD.")
@config_option
@click.option("--sign", metavar="NAME", help="Sign it, and keep it as WORKSPACE/closes/PERIOD.")
@click.option(
    "--journal",
    multiple=True,
    metavar="FORM",
    help="Also write the journal for xero, quickbooks or beancount. May be repeated.",
)
@click.option("--sample", type=int, metavar="N", help="Also trace N payments for an auditor.")
@xlsx_option
@click.option("--strict", is_flag=True, help="Exit 3 if any exception is open.")
@memory_limit_option
@json_option
def close(
    *,
    workspace: str | None,
    period: str | None,
    from_date: str | None,
    to_date: str | None,
    out: str | None,
    config: str | None,
    sign: str | None,
    journal: Sequence[str],
    sample: int | None,
    xlsx: bool,
    strict: bool,
    memory_limit: str | None,
    as_json: bool,
) -> None:
    """Tie a period's sales to the bank, from the downloads in WORKSPACE/sources.

    With no period it covers all dates. Example: tieout close books --period 2026-10 --sign "A. Weber"
    """
    from tieout.closing import run
    from tieout.sources.company import currency_named

    result = run.close(
        workspace,
        output_dir=out,
        config=config,
        period=period,
        from_date=from_date,
        to_date=to_date,
        sign=sign,
        journal=journal,
        sample=sample,
        xlsx=xlsx,
        memory_limit=memory_limit,
    )
    if as_json:
        folders = {"output_dir": str(result.output_dir), "close_dir": result.close_dir and str(result.close_dir)}
        say_json(result.as_json() | folders | {"reasons_not_signed": result.reasons_not_signed})
    else:
        with reporting_in(currency_named(result.currency, "close")):
            _say_figures(result)
        _say_checklist(result)
        _say_what_is_next(result)
    finish(result.reasons_not_signed, strict=True)
    finish(range(result.open_exceptions + len(result.warnings)), strict=strict)


@click.command()
@workspace_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, show_default=True, metavar="N", help="Default: any free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(*, workspace: str | None, port: int, no_browser: bool) -> None:
    """Do a month in the browser, from the downloads to the signature.

    Only this machine can reach it, and only with the address that it prints. Example: tieout review books
    """
    from tieout.review.server import open_review

    with open_review(workspace, port) as server:
        say(f"The review of {server.root} is at {server.address}", "Keep this running while you work. Ctrl-C stops it.")
        if not no_browser:
            server.open_in_browser()
        server.run()


@click.command()
@click.argument("key", help="An exception's key, from exceptions.csv.")
@click.argument("decision", help='Such as accept, allocate or "post to". undo takes one back.')
@click.option("--by", required=True, metavar="NAME", help="Who decided.")
@click.option("--reason", required=True, metavar="TEXT", help="Why.")
@workspace_argument
@click.option("--to", metavar="TEXT", help="The invoices, key or account, if the decision needs any.")
@json_option
def decide(
    *, key: str, decision: str, by: str, reason: str, workspace: str | None, to: str | None, as_json: bool
) -> None:
    """Decide an exception of a draft, in WORKSPACE/decisions.csv.

    Example: tieout decide payout_missing-d637950968 accept books --by "A. Weber" --reason "Claim is open"
    """
    from tieout.deciding import decide

    def show(result: "DecideResult") -> None:
        row = " ".join(filter(None, [result.key, result.decision, result.to]))
        said = "Added to" if result.is_new else "It is already in"
        say(f"{said} {result.file}: {row}", "The next run of close or bill acts on it.")

    logging.getLogger("tieout").setLevel(logging.ERROR)  # The close that tries it has nothing new to tell.
    say_result(decide.decide(key, decision, workspace, to=to, by=by, reason=reason), show, as_json=as_json)


@click.command()
@click.argument("period", help="The period that was signed last, such as 2026-10.")
@workspace_argument
@json_option
def withdraw(*, period: str, workspace: str | None, as_json: bool) -> None:
    """Withdraw the latest signature. Its close is moved aside whole, and its copy under out/ is removed.

    Example: tieout withdraw 2026-10 books
    """
    from tieout.closing.signatures import withdrawing

    folder = withdrawing.withdraw(period, workspace)
    if as_json:
        say_json({"moved_to": str(folder)})
    else:
        say(f"Moved to {folder}. If its journal was posted, reverse that before you post the next.")


def _say_figures(result: "CloseResult") -> None:
    from tieout.model.period import Period

    revenue = result.revenue
    heading = ", ".join(filter(None, [result.company, str(Period(result.from_date, result.to_date))]))
    say(f"{heading[0].upper()}{heading[1:]}. In {result.currency}:")
    say_table(
        [
            ("Payments", revenue.gross),
            ("Refunds", revenue.refunds),
            ("Chargebacks", revenue.chargebacks),
            ("Cash collected", revenue.net),
            *([("Prior periods", revenue.prior_periods)] if revenue.prior_periods else []),
            ("Earned, in the books", "no rate" if revenue.earned is None else revenue.earned),
            ("Fees", revenue.fees),
            ("In transit at the end", "no rate" if result.in_transit is None else result.in_transit),
            *(
                (label, figure)
                for name, label in _OF_DEBTORS.items()
                if (figure := result.receivables[name]) is not None
            ),
        ]
    )


def _say_checklist(result: "CloseResult") -> None:
    say("", "Proofs:" if result.proofs else "No file shows any money in this period, so nothing is proved.")
    for proof in result.proofs:
        sequel = proof.acceptance or (proof.action and f"Next: {proof.action}")
        _say_beside(f"{proof.outcome:<8}", f"{proof.name}, {proof.subject}. {proof.detail} {sequel}")


def _say_what_is_next(result: "CloseResult") -> None:
    from tieout.books.journal import CATCH_UP_NOTE

    if CATCH_UP_NOTE in result.notes:
        say("", *textwrap.wrap(CATCH_UP_NOTE, 100))
    if result.reasons_not_signed:
        say("", "Not signed. In the way:")
        for reason in result.reasons_not_signed:
            _say_beside("-", reason)
        say("", "Open, by their keys:")
        still_open = (row for row in result.tables["exceptions"].rows() if row["status"] == "open")
        say_table((row["key"], row["at"]) for row in islice(still_open, MAX_SHOWN))
        say("", "Decide them with tieout review, or with tieout decide.")
    elif result.close_dir:
        say("", f"Signed by {result.signed_by}, and kept as {result.close_dir}")
    else:
        say("", f"{counted(result.open_exceptions, 'exception')} open. Open {result.output_dir / 'close.html'}")


def _say_beside(label: str, words: str) -> None:
    indent = len(label) + 4
    width = max(min(shutil.get_terminal_size((100, 0)).columns, 100) - indent, 40)
    first, *others = textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False)
    say(f"  {label}  {first}", *(" " * indent + line for line in others))
