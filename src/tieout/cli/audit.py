"""The commands that question finished runs."""

from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.console import Figure, finish, json_option, say, say_result, say_table, seconds, workspace_argument
from tieout.outputs.model import Explanation, cell_text, counted

if TYPE_CHECKING:
    from tieout.audit.diff import Comparison
    from tieout.audit.verify import VerifyResult

_SHOWN = 20


@click.command()
@click.argument("id_", metavar="ID", help="A customer, order, payment, placement, account...")
@workspace_argument
@click.option("--out", metavar="FOLDER", help="The run's outputs, if elsewhere.")
@json_option
def explain(*, id_: str, workspace: str | None, out: str | None, as_json: bool) -> None:
    """Trace an id to its rows, files and lines.

    Example: tieout explain C001 books
    """
    from tieout.audit import explain

    say_result(explain.explain(id_, workspace, output_dir=out), _say_explained, as_json=as_json)


def _say_explained(found: list[Explanation]) -> None:
    for answer in found:
        say(f"{answer.kind.capitalize()} {answer.id}. {answer.summary}")
        facts = []
        for name, value in _with_locations(answer.facts).items():
            values = value if isinstance(value, list) else [] if value is None else [value]
            facts += [("" if at else name, cell_text(_as_given(cell))) for at, cell in enumerate(values)]
        say_table(facts)
        _say_records(answer.rows)
        say("")


@click.command()
@click.argument("folder", help="A folder of outputs, a workspace or a close.")
@click.option("--max-age", type=seconds, metavar="TIME", help="The oldest a run may be: 90m, 26h, 2d.")
@json_option
def verify(*, folder: str, max_age: float | None, as_json: bool) -> None:
    """Check outputs and inputs against their manifests.

    Exits 3 if it finds anything. Example: tieout verify output --max-age 26h
    """
    from tieout.audit import verify

    result = verify.verify(folder, max_age=None if max_age is None else timedelta(seconds=max_age))
    say_result(result, _say_verified, as_json=as_json)
    finish(result.findings, strict=True)


def _say_verified(result: "VerifyResult") -> None:
    all_is_well = [f"{path}: every file is as the run left it." for path in result.manifests]
    say(*(result.findings or all_is_well), *result.not_checked)


@click.command()
@click.argument("old", help="The earlier workspace or close.")
@click.argument("new", help="The later one.")
@json_option
def diff(*, old: str, new: str, as_json: bool) -> None:
    """Show what moved between two closes or reconciliations.

    Example: tieout diff books/closes/2026-11 books
    """
    from tieout.audit import diff

    with diff.comparing(old, new, limit=None if as_json else _SHOWN) as moved:
        say_result(moved, _say_moved, as_json=as_json)


def _say_moved(moved: "Comparison") -> None:
    _say_records([{"total": name, **figures} for name, figures in moved.totals.items()])
    for noun, count, records in (
        ("customer", moved.customer_count, moved.customers),
        ("row", moved.row_count, moved.rows),
    ):
        rest = f" The largest {_SHOWN} follow; --json gives all." if count > _SHOWN else ""
        say("", f"{counted(count, noun)} moved.{rest}")
        _say_records(list(records))


def _say_records(records: list[dict[str, Any]]) -> None:
    records = list(map(_with_locations, records))
    names = dict.fromkeys(name for record in records for name in record)
    columns = [name for name in names if any(record.get(name) is not None for record in records)]
    if records:
        say("")
        say_table([columns, *([_as_given(record.get(name)) for name in columns] for record in records)])


def _as_given(cell: Any) -> Any:
    """Keep a figure's decimals, which in these results are its currency's already."""
    return Figure(f"{cell:,f}") if isinstance(cell, Decimal) else cell


def _with_locations(record: dict[str, Any]) -> dict[str, Any]:
    """The record with each file and line as one `file:line`."""
    record = dict(record)
    for name, file, line in ("at", "file", "line"), ("from", "source_file", "source_line"):
        if line in record:
            record[name] = ":".join(str(part) for part in (record.pop(file), record.pop(line)) if part) or None
    return record
