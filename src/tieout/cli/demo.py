"""The demo command."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tieout.cli.console import say, say_table
from tieout.money import figure, total
from tieout.outputs.model import counted

if TYPE_CHECKING:
    from tieout.closing.result import CloseResult
    from tieout.demo.run import Story


@click.command()
@click.argument("folder", type=Path, default="tieout-demo", help="Where its inputs and outputs go.")
def demo(*, folder: Path) -> None:
    """Take a made-up firm from its book to a signed month.

    Needs no credentials and no network. Example: tieout demo
    """
    from tieout.demo.run import run_demo

    logging.getLogger("tieout").setLevel(logging.ERROR)  # Its anomalies are meant, and the pages list them.
    story = run_demo(folder)
    say("Meridian Talent Group, a made-up recruitment firm. Money is in USD.", "")
    say_table(_chapters(story))
    say("", "To decide in March:")
    exceptions = [row for row in story.draft.tables["exceptions"].rows() if row["status"] == "open"]
    say_table((row["key"], row["amount"], row["at"]) for row in exceptions)
    say("", "Pages that it wrote:")
    pages = "2026-03/close.html", "book_review.html", "bill_to_cash.html", "report.html"
    say_table([(str(folder / "out" / name),) for name in pages])
    say("", "To trace a figure, and to check the files:")
    named = f'"{folder}"' if " " in str(folder) else folder
    say_table([(f"tieout explain {exceptions[0]['key']} {named}",), (f"tieout verify {named}",)])
    say("", "Decide March and sign it in your browser:", f"  tieout review {named}")


def _chapters(story: "Story") -> list[tuple[str, str]]:
    from tieout.billing.bill_to_cash.findings import IN_ORDER

    book, revenue = story.book, story.last_year
    drafts = sum(len(bill.drafts) for bill in story.billed)
    wrong = [stake for stake in story.matched.verdicts if stake.verdict not in IN_ORDER]
    at_stake, count = total(stake.at_stake for stake in wrong), sum(stake.placement_count for stake in wrong)
    billable = f"{book.billable_count} placements billable for {figure(book.fee_total_billable)}"
    return [
        ("Last year", f"{figure(revenue.net_revenue)} net revenue, {counted(revenue.exception_count, 'exception')}"),
        ("Billing book", f"{billable}, {book.on_hold_count} on hold"),
        ("Invoices", f"{drafts} drafted in two months, for {figure(total(bill.total for bill in story.billed))}"),
        ("February", f"{_collected(story.signed)}. Signed"),
        ("March", f"{_collected(story.draft)}. {counted(story.draft.open_exceptions, 'exception')} open"),
        ("Bill to cash", f"{figure(at_stake)} at stake on {count} placements"),
    ]


def _collected(close: "CloseResult") -> str:
    tied = sum(proof.outcome == "ties" for proof in close.proofs)
    return f"{figure(close.revenue.net)} collected by card and transfer, {tied} of {len(close.proofs)} proofs tie"
