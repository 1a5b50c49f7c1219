"""The commands that read tables."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tieout.cli.console import AsJson, Config, Strict, Workspace, Xlsx, finish, say, say_result, say_table
from tieout.money import amount_in, reporting_in
from tieout.outputs.model import counted

if TYPE_CHECKING:
    from tieout.importing import ImportResult
    from tieout.reconciliation.result import ReconcileResult
    from tieout.reconciliation.run import CheckResult

In = Annotated[str | None, typer.Option("--in", metavar="FOLDER", help="The tables. Default: WORKSPACE/in.")]
Out = Annotated[str | None, typer.Option(metavar="FOLDER", help="The outputs. Default: WORKSPACE/out.")]
Period = Annotated[str | None, typer.Option(metavar="NAME", help="Such as 2026-11, 2026-Q4, 2026 or last-month.")]
FromDate = Annotated[str | None, typer.Option("--from", metavar="DAY", help="The period's first day.")]
ToDate = Annotated[str | None, typer.Option("--to", metavar="DAY", help="The period's last day.")]
MemoryLimit = Annotated[
    str | None, typer.Option(metavar="SIZE", help="For the whole process, such as 1GiB. Default: the machine's.")
]


def reconcile(
    workspace: Workspace = None,
    input_dir: In = None,
    out: Out = None,
    config: Config = None,
    period: Period = None,
    from_date: FromDate = None,
    to_date: ToDate = None,
    keep: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also save the run as WORKSPACE/closes/NAME.")
    ] = None,
    xlsx: Xlsx = False,
    strict: Strict = False,
    memory_limit: MemoryLimit = None,
    engine: Annotated[Literal["duckdb", "spark"], typer.Option(help="Where the rules run.")] = "duckdb",
    master: Annotated[str | None, typer.Option(metavar="URL", help="Spark's master. Default: local mode.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn six tables into revenue, with an audit.

    Example: tieout reconcile books --period 2026-11 --xlsx
    """
    from tieout.reconciliation import run

    result = run.reconcile(
        workspace,
        input_dir=input_dir,
        output_dir=out,
        config=config,
        period=period,
        from_date=from_date,
        to_date=to_date,
        xlsx=xlsx,
        keep=keep,
        memory_limit=memory_limit,
        engine=engine,
        master=master,
    )
    say_result(result, _say_reconciled, as_json=as_json)
    finish(result.warnings, strict=strict)


def _say_reconciled(result: "ReconcileResult") -> None:
    from tieout.reconciliation.outputs.views import left_out_words
    from tieout.sources.company import currency_named

    counts = f"{counted(result.customer_count, 'customer')}, {counted(result.exception_count, 'exception')}"
    say(f"The totals agree with the rows read: {counts}. In {result.currency}:")
    with reporting_in(currency_named(result.currency, "reconcile")):
        say_table(
            [
                ("Gross revenue", result.gross_revenue),
                ("Refunds", result.refund_amount),
                ("Chargebacks", result.chargeback_amount),
                ("Net revenue", result.net_revenue),
            ]
        )
        left_out = left_out_words(result.left_out, result.left_out_without_rate_count)
    say(f"Left out as duplicates, orphans or anomalies: {left_out}.")
    say(f"Open {result.output_dir / 'report.html'}", *([f"Kept as {result.close_dir}"] if result.close_dir else []))


def check(
    workspace: Workspace = None,
    input_dir: In = None,
    config: Config = None,
    period: Period = None,
    strict: Strict = False,
    as_json: AsJson = False,
) -> None:
    """Validate the downloads and tables, and show how each was read.

    Writes nothing. Example: tieout check books
    """
    from tieout.closing import checking

    result = checking.check(workspace, input_dir=input_dir, config=config, period=period)
    say_result(result, _say_checked, as_json=as_json)
    finish(result.warnings, strict=strict)


def _money_rows(bank_file: dict[str, Any]) -> list[tuple[str, str]]:
    """What a person can hold against the bank's own page."""
    currency, closing = bank_file["currency"], bank_file["closing"]
    stated = "not stated" if closing is None else f"{amount_in(closing, currency)} on {bank_file['closing_day']}"
    return [
        ("account", bank_file["account"]),
        ("days", f"{bank_file['first_day']} to {bank_file['last_day']}" if bank_file["first_day"] else "no lines"),
        ("money in", amount_in(bank_file["money_in"], currency)),
        ("money out", amount_in(bank_file["money_out"], currency)),
        ("closing balance", stated),
    ]


def _say_checked(result: "CheckResult") -> None:
    for reading in result.readings:
        say(f"{reading.table}: {reading.file}, {counted(reading.rows, 'row')}")
        facts = {
            "form": ", ".join(filter(None, [reading.format, reading.encoding])),
            "separator": reading.separator and repr(reading.separator),
            "decimal mark": reading.decimal_mark and repr(reading.decimal_mark),
            "date order": reading.date_order,
            "header": reading.header_line and f"line {reading.header_line}",
            "columns": ", ".join(ours if ours == its else f"{ours} = {its!r}" for ours, its in reading.columns.items()),
            "ignored": ", ".join(reading.ignored_columns),
            "skipped": ", ".join(counted(count, f"{kind} row") for kind, count in reading.skipped.items()),
            "defaults": ", ".join(f"{name} in {counted(count, 'row')}" for name, count in reading.defaulted.items()),
        }
        left: Counter[str] = Counter()
        for tally in result.rows_left:
            left[tally["reason"]] += tally["rows"] if tally["file"] == reading.file else 0
        facts["left"] = "; ".join(f"{counted(rows, 'row')}: {reason}" for reason, rows in left.items() if rows)
        money = [row for shown in result.bank_files if shown["file"] == reading.file for row in _money_rows(shown)]
        say_table([*money, *((name, fact) for name, fact in facts.items() if fact)])
    for name, why in result.passed_over.items():
        say(f"Passed over: {name}, as {why}")
    say(f"Ready to {result.ready_to}, with {counted(len(result.warnings), 'warning')}.")


def import_(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Exports of Stripe, Shopify or PayPal.")],
    to: Annotated[str, typer.Option(metavar="FOLDER", help="Where the tables go, such as WORKSPACE/in.")],
    force: Annotated[bool, typer.Option("--force", help="Replace tables that are there.")] = False,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Turn Stripe, Shopify or PayPal exports into tables.

    Example: tieout import unified_payments.csv --to books/in
    """
    from tieout.importing import import_exports

    say_result(import_exports(files, to, force=force, config=config), _say_imported, as_json=as_json)


def _say_imported(result: "ImportResult") -> None:
    for title, tallies in ("Took", result.took), ("Left", result.left):
        say(f"{title}:" if tallies else f"{title} nothing.")
        say_table((tally.kind, counted(tally.rows, "row"), tally.amount, tally.currency) for tally in tallies)
    say(*(f"Note: {caveat}" for caveat in result.caveats), f"Wrote the tables to {result.output_dir}")
