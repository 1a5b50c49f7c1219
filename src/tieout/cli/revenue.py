"""The commands that read tables."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import click

from tieout.cli.console import (
    config_option,
    finish,
    json_option,
    say,
    say_result,
    say_table,
    strict_option,
    workspace_argument,
    xlsx_option,
)
from tieout.money import amount_in, reporting_in
from tieout.outputs.model import counted

if TYPE_CHECKING:
    from tieout.importing import ImportResult
    from tieout.reconciliation.result import ReconcileResult
    from tieout.reconciliation.run import CheckResult

in_option = click.option("--in", "input_dir", metavar="FOLDER", help="The tables. Default: WORKSPACE/in.")
out_option = click.option("--out", metavar="FOLDER", help="The outputs. Default: WORKSPACE/out.")
period_option = click.option("--period", metavar="NAME", help="Such as 2026-11, 2026-Q4, 2026 or last-month.")
from_option = click.option("--from", "from_date", metavar="DAY", help="The period's first day.")
to_option = click.option("--to", "to_date", metavar="DAY", help="The period's last day.")
memory_limit_option = click.option(
    "--memory-limit", metavar="SIZE", help="For the whole process, such as 1GiB. Default: the machine's."
)


@click.command()
@workspace_argument
@in_option
@out_option
@config_option
@period_option
@from_option
@to_option
@click.option("--keep", metavar="NAME", help="Also save the run as WORKSPACE/closes/NAME.")
@xlsx_option
@strict_option
@memory_limit_option
@click.option(
    "--engine", type=click.Choice(["duckdb", "spark"]), default="duckdb", show_default=True, help="Where the rules run."
)
@click.option("--master", metavar="URL", help="Spark's master. Default: local mode.")
@json_option
def reconcile(
    *,
    workspace: str | None,
    input_dir: str | None,
    out: str | None,
    config: str | None,
    period: str | None,
    from_date: str | None,
    to_date: str | None,
    keep: str | None,
    xlsx: bool,
    strict: bool,
    memory_limit: str | None,
    engine: Literal["duckdb", "spark"],
    master: str | None,
    as_json: bool,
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


@click.command()
@workspace_argument
@in_option
@config_option
@period_option
@strict_option
@json_option
def check(
    *, workspace: str | None, input_dir: str | None, config: str | None, period: str | None, strict: bool, as_json: bool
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


@click.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", help="Exports of Stripe, Shopify or PayPal.")
@click.option("--to", required=True, metavar="FOLDER", help="Where the tables go, such as WORKSPACE/in.")
@click.option("--force", is_flag=True, help="Replace tables that are there.")
@config_option
@json_option
def import_(*, files: Sequence[str], to: str, force: bool, config: str | None, as_json: bool) -> None:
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
