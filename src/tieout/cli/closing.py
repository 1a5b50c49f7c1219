"""The command that closes a month."""

import shutil
import textwrap
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tieout.cli.console import Config, Workspace, Xlsx, finish, say, say_json, say_table
from tieout.cli.revenue import Period
from tieout.reports.model import counted

if TYPE_CHECKING:
    from tieout.closing.result import CloseResult


def close(
    workspace: Workspace = None,
    period: Period = None,
    from_date: Annotated[str | None, typer.Option("--from", metavar="DAY", help="The period's first day.")] = None,
    to_date: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The period's last day.")] = None,
    out: Annotated[str | None, typer.Option(metavar="FOLDER", help="Default: WORKSPACE/out/PERIOD.")] = None,
    config: Config = None,
    journal: Annotated[
        Literal["xero", "quickbooks", "beancount"] | None, typer.Option(help="Also write the journal in this form.")
    ] = None,
    xlsx: Xlsx = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 3 if any exception is open.")] = False,
    memory_limit: Annotated[
        str | None, typer.Option(metavar="SIZE", help="For the whole process, such as 1GiB. Default: the machine's.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Tie a period's sales to the bank, from the downloads in WORKSPACE/sources.

    Example: tieout close books --period 2026-10
    """
    from tieout.closing import run

    result = run.close(
        workspace,
        output_dir=out,
        config=config,
        period=period,
        from_date=from_date,
        to_date=to_date,
        journal=journal,
        xlsx=xlsx,
        memory_limit=memory_limit,
    )
    if as_json:
        say_json(result.as_json() | {"output_dir": str(result.output_dir)})
    else:
        _say_figures(result)
        _say_checklist(result)
    finish(range(result.open_exceptions), strict=strict)


def _say_figures(result: "CloseResult") -> None:
    from tieout.ledger.period import Period

    revenue = result.revenue
    heading = ", ".join(filter(None, [result.company, str(Period(result.from_date, result.to_date))]))
    say(f"{heading[0].upper()}{heading[1:]}. Cash collected, in {result.currency}:")
    say_table(
        [
            ("Gross sales", revenue.gross),
            ("Refunds", revenue.refunds),
            ("Chargebacks", revenue.chargebacks),
            ("Net revenue", revenue.net),
            ("Fees", revenue.fees),
            ("In transit at the end", "no rate" if result.in_transit is None else result.in_transit),
        ]
    )


def _say_checklist(result: "CloseResult") -> None:
    say("", "Proofs:" if result.proofs else "No file shows any money in this period, so nothing is proved.")
    width = min(shutil.get_terminal_size((100, 0)).columns, 100)
    for proof in result.proofs:
        words = f"{proof.name}, {proof.subject}. {proof.detail}" + (f" Next: {proof.action}" if proof.action else "")
        first, *others = textwrap.wrap(words, max(width - 12, 40), break_long_words=False, break_on_hyphens=False)
        say(f"  {proof.outcome:<9} {first}", *(" " * 12 + line for line in others))
    say("", f"{counted(result.open_exceptions, 'exception')} open. Open {result.output_dir / 'close.html'}")
