"""The demo command."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.console import say, say_table
from tieout.money import figure, total


def demo(
    folder: Annotated[Path, typer.Argument(help="Where its inputs and outputs go.")] = Path("tieout-demo"),
) -> None:
    """Run both jobs on a made-up company.

    Needs no credentials and no network. Example: tieout demo
    """
    from tieout.demo.run import run_demo
    from tieout.receivables.bill_to_cash.findings import IN_ORDER
    from tieout.revenue.outputs.views import left_out_words

    logging.getLogger("tieout").setLevel(logging.ERROR)  # Its anomalies are meant, and the pages list them.
    book, revenue, matched = run_demo(folder)
    wrong = [each for each in matched.verdicts if each.verdict not in IN_ORDER]
    out = folder / "out"
    say("Meridian Talent Group, a made-up recruitment firm. Money is in USD.", "")
    billable = f"{book.billable_count} placements billable for {figure(book.fee_total_billable)}"
    earned = f"{figure(revenue.gross_revenue)} gross, {figure(revenue.net_revenue)} net"
    at_stake, count = total(each.at_stake for each in wrong), sum(each.placement_count for each in wrong)
    say_table(
        [
            ("Billing book", f"{billable}, {book.on_hold_count} on hold"),
            ("Revenue", f"{earned}, {revenue.exception_count} exceptions"),
            ("Left out", left_out_words(revenue.left_out, revenue.left_out_without_rate_count)),
            ("Bill to cash", f"{figure(at_stake)} at stake on {count} placements"),
        ]
    )
    say("", "Open in a browser:")
    say_table([(str(out / name),) for name in ("report.html", "book_review.html", "bill_to_cash.html")])
    say("", "Then try:")
    named = f'"{folder}"' if " " in str(folder) else folder
    say_table([(f"tieout explain client_0011 {named}",), (f"tieout verify {named}",)])
