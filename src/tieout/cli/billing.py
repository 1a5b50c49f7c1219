"""The commands that hold the billing book against invoices."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import TYPE_CHECKING, Literal

import click

from tieout.cli.console import (
    config_option,
    finish,
    json_option,
    say,
    say_result,
    say_table,
    seconds,
    strict_option,
    workspace_argument,
)
from tieout.cli.revenue import in_option, memory_limit_option, out_option
from tieout.money import figure, total
from tieout.outputs.model import counted, first_few

if TYPE_CHECKING:
    from tieout.billing.bill_to_cash.summary import MatchResult
    from tieout.billing.drafts.run import BillResult

book_option = click.option("--book", required=True, metavar="FILE", help="A book_extract.json.")

_SHOWN = 10


@click.command()
@book_option
@workspace_argument
@in_option
@out_option
@config_option
@strict_option
@memory_limit_option
@json_option
def match(
    *,
    book: str,
    workspace: str | None,
    input_dir: str | None,
    out: str | None,
    config: str | None,
    strict: bool,
    memory_limit: str | None,
    as_json: bool,
) -> None:
    """Match the billing book to invoices and cash.

    Example: tieout match books --book output/book_extract.json
    """
    from tieout.billing.bill_to_cash import run

    result = run.match(
        workspace, book=book, input_dir=input_dir, output_dir=out, config=config, memory_limit=memory_limit
    )
    say_result(result, _say_matched, as_json=as_json)
    finish(result.warnings, strict=strict)


@click.command()
@book_option
@click.option(
    "--format", "format_", type=click.Choice(["xero", "quickbooks"]), required=True, help="The accounting package."
)
@workspace_argument
@click.option("--date", metavar="DAY", help="The invoices' date. Default: today.")
@click.option(
    "--max-age",
    type=seconds,
    default="26h",
    show_default=True,
    metavar="TIME",
    help="Refuse a book that is older than this.",
)
@in_option
@out_option
@config_option
@strict_option
@json_option
def bill(
    *,
    book: str,
    format_: Literal["xero", "quickbooks"],
    workspace: str | None,
    date: str | None,
    max_age: float,
    input_dir: str | None,
    out: str | None,
    config: str | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Draft invoices for the placements that are due and have none.

    Holds the book against your export of invoices in WORKSPACE/sources, and writes a file to import.

    Example: tieout bill books --book output/book_extract.json --format xero
    """
    from tieout.billing.drafts import run

    result = run.bill(
        workspace,
        book=book,
        format=format_,
        date=date,
        max_age=timedelta(seconds=max_age),
        input_dir=input_dir,
        output_dir=out,
        config=config,
    )
    say_result(result, _say_billed, as_json=as_json)
    finish(result.warnings, strict=strict)


def _say_matched(result: "MatchResult") -> None:
    verdicts = [(stake.verdict, stake.placement_count, stake.at_stake, stake.currency) for stake in result.verdicts]
    findings = [(found.finding, found.placement_count, found.at_stake, found.currency) for found in result.findings]
    say_table([("verdict", "placements", "at stake", ""), *verdicts])
    if others := [row for row in findings if row not in verdicts]:
        say("Whatever the verdict:")
        say_table([("finding", "placements", "at stake", ""), *others])
    if result.unlinked:
        say("On no placement:")
        say_table(
            (unlinked.kind, unlinked.row_count, unlinked.amount, unlinked.currency, unlinked.why)
            for unlinked in result.unlinked
        )
    if result.unlinked_order_count:
        say(f"Linked to no placement: {counted(result.unlinked_order_count, 'order')}.")
    say(f"Open {result.output_dir / 'bill_to_cash.html'}")


def _say_billed(result: "BillResult") -> None:
    from tieout.billing.drafts.run import HELD_BACK

    if result.drafts:
        say(
            f"Drafted {counted(len(result.drafts), 'invoice')} for {figure(result.total)} {result.currency} before tax."
        )
    else:
        say("Nothing to bill.")
    if result.redrafted_count:
        say(f"Drafted before, and not in the export: {result.redrafted_count:,}. Each has the number that it had.")
    if result.held_back:
        _say_held_back(result)
        say(f"Each is in {result.output_dir / HELD_BACK}")
    if result.files:
        say("", "Import, and then export the invoices again:")
        say_table([str(path)] for path in result.files)


def _say_held_back(result: "BillResult") -> None:
    from tieout.billing.drafts.due import REASONS

    counts, pairs = Counter(held.reason for held in result.held_back), defaultdict(list)
    say("", "Placed, but held back:")
    say_table(
        (counts[reason], total(held.fee for held in result.held_back if held.reason == reason and held.fee), words)
        for reason, words in REASONS.items()
        if counts[reason]
    )
    for held in result.held_back:
        if held.reason in ("earlier_invoices", "same_amount") and held.invoices:
            pairs[held.client_id].append(f"{held.placement_id} may be {' or '.join(held.invoices)}")
    for account in result.held_accounts[:_SHOWN]:
        say(f"{account.client_name} waits for {first_few(account.invoices)}.")
        if likely := pairs.pop(account.client_id, []):
            say(f"  By amount, {first_few(likely, between='; ')}.")
    if len(result.held_accounts) > _SHOWN:
        say(f"So do {counted(len(result.held_accounts) - _SHOWN, 'other account')}.")
    if gone := [number for held in result.held_back if held.reason == "invoiced_before" for number in held.invoices]:
        numbers = first_few(list(dict.fromkeys(gone)))
        say(f'The export lacks {numbers}. If one was deleted and its fee is due, decide "bill again" on its number.')
    if counts["earlier_invoices"] or counts["same_amount"]:
        say("Link each such invoice to its placements, or to none: in tieout review, or with tieout decide.")
