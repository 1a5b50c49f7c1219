"""The commands that hold the billing book against invoices."""

from typing import Annotated

import typer

from tieout.cli.console import Config, Strict, Workspace, finish, say, say_table
from tieout.cli.revenue import In, Out
from tieout.reports.model import counted


def match(
    book: Annotated[str, typer.Option(metavar="FILE", help="A book_extract.json.")],
    workspace: Workspace = None,
    input_dir: In = None,
    out: Out = None,
    config: Config = None,
    strict: Strict = False,
) -> None:
    """Match the billing book to invoices and cash.

    Example: tieout match books --book output/book_extract.json
    """
    from tieout.receivables import run

    result = run.match(workspace, book=book, input_dir=input_dir, output_dir=out, config=config)
    rows = ((each.verdict, each.placement_count, each.at_stake, each.currency) for each in result.verdicts)
    say_table([("verdict", "placements", "at stake", ""), *rows])
    say(f"Linked to no placement: {counted(result.unlinked_order_count, 'order')}.")
    say(f"Open {result.output_dir / 'bill_to_cash.html'}")
    finish(result.warnings, strict=strict)
