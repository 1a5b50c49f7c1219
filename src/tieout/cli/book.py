"""The commands of the billing book."""

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import click

from tieout.cli.console import (
    config_option,
    finish,
    json_option,
    say,
    say_json,
    say_table,
    seconds,
    strict_option,
    xlsx_option,
)
from tieout.json_writer import write_json
from tieout.outputs.model import counted


@click.command()
@click.option("--out", metavar="FOLDER", help="Where files land. Default: OUTPUT_DIR, or ./output.")
@click.option("--base-url", metavar="URL", help="In place of VENDOR_BASE_URL.")
@click.option("--client-id", metavar="ID", help="In place of PM_CLIENT_ID.")
@click.option("--snapshot", metavar="FILE", help="Snapshot to report drift on, in place of ACCOUNT_BOOK_FILE.")
@config_option
@click.option("--resume", is_flag=True, help="Carry on a failed run of the last 6 hours.")
@click.option("--incremental", is_flag=True, help="Read only changed placements, trusting their updated_at.")
@click.option("--allow-empty", is_flag=True, help="Publish an empty book over one that had rows.")
@click.option(
    "--deadline",
    type=seconds,
    default="4h",
    show_default=True,
    metavar="TIME",
    help="Stop reading after this long: 90s, 30m, 4h.",
)
@click.option("--max-rate", type=float, metavar="N", help="At most this many requests a second.")
@xlsx_option
@strict_option
@json_option
def extract(
    *,
    out: str | None,
    base_url: str | None,
    client_id: str | None,
    snapshot: str | None,
    config: str | None,
    resume: bool,
    incremental: bool,
    allow_empty: bool,
    deadline: float,
    max_rate: float | None,
    xlsx: bool,
    strict: bool,
    as_json: bool,
) -> None:
    """Read the billing book from Placemint.

    Writes book_extract.json, with a review for Finance beside it. Needs VENDOR_BASE_URL, PM_CLIENT_ID and
    PM_CLIENT_SECRET in the environment.

    Example: tieout extract --out billing --xlsx
    """
    from tieout.billing.book import job, run

    result = run.extract(
        out,
        base_url=base_url,
        client_id=client_id,
        snapshot=snapshot,
        config=config,
        resume=resume,
        incremental=incremental,
        allow_empty=allow_empty,
        xlsx=xlsx,
        deadline=deadline,
        max_rate=max_rate,
    )
    if sys.stdout.isatty() and not as_json:
        say("")
        say_table(
            [
                ("Placements", result.placement_count),
                ("Billable", result.billable_count),
                ("On hold", result.on_hold_count),
                ("Billable fees", result.fee_total_billable),
            ]
        )
        say("", f"Wrote {result.output_dir / 'book_extract.json'}. Open {result.output_dir / 'book_review.html'}.")
    else:
        say_json(job.summary(result))
    finish(result.warnings, strict=strict)


@click.command()
@click.option(
    "--placements", type=click.IntRange(0), default=500, show_default=True, metavar="N", help="The size of the book."
)
@click.option("--seed", type=int, default=1, show_default=True, metavar="N", help="The same seed gives the same book.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, show_default=True, metavar="N", help="0 takes any free port."
)
@click.option(
    "--order",
    type=click.Choice(["id", "-id", "updated_at", "-updated_at"]),
    default="id",
    show_default=True,
    help="The order of its lists.",
)
@click.option(
    "--fault",
    multiple=True,
    metavar="NAME[=TIMES][@ENDPOINT]",
    help="Misbehave. May be repeated; --fault list names them.",
)
@click.option(
    "--months",
    type=click.IntRange(0, 60),
    default=0,
    show_default=True,
    metavar="N",
    help="Start with the book as it stands this many months on.",
)
@click.option("--move-on", is_flag=True, help="Let a month pass in the sandbox that is running on --port.")
def sandbox(
    *,
    placements: int,
    seed: int,
    port: int,
    order: Literal["id", "-id", "updated_at", "-updated_at"],
    fault: Sequence[str],
    months: int,
    move_on: bool,
) -> None:
    """Serve a made-up Placemint on this machine.

    Prints the variables that point the extract at it, audits each run's requests, and serves until Ctrl-C.

    Example: tieout sandbox --placements 5000 --fault 429 --fault drop=2
    """
    from tieout.sandbox.faults import PERSISTENT, TRANSIENT, parse_fault
    from tieout.sandbox.server import ask_to_move_on, serve
    from tieout.sandbox.tenant import make_tenant
    from tieout.scratch import scratch_folder

    if list(fault) == ["list"]:
        return say_table((TRANSIENT | PERSISTENT).items())
    if move_on and not port:
        raise click.BadParameter("give the --port of the running sandbox too.", param_hint="--move-on")
    if move_on:
        return say(str(ask_to_move_on(port)))
    faults = [parse_fault(text) for text in fault]
    tenant = make_tenant(placements, seed)
    with scratch_folder() as folder, serve(tenant, port=port, faults=faults, order=order) as served:
        for _ in range(months):
            served.move_on()
        snapshot = folder / "account_book.json"
        write_json(snapshot, tenant.snapshot())
        say(
            _export("VENDOR_BASE_URL", served.url),
            _export("PM_CLIENT_ID", served.client_id),
            _export("PM_CLIENT_SECRET", served.client_secret),
            _export("ACCOUNT_BOOK_FILE", str(snapshot)),
            "# Paste these into another terminal, and run: tieout extract. Ctrl-C stops the sandbox. "
            f"To let a month pass: tieout sandbox --move-on --port {served.url.rpartition(':')[2]}",
        )
        with suppress(KeyboardInterrupt):
            for requests, findings in served.runs():
                say(f"# {counted(len(requests), 'request')}. Audit: {'; '.join(findings) or 'clean'}.")
    return None


def _export(name: str, value: str) -> str:
    if os.name == "nt":
        return "$env:{} = '{}'".format(name, value.replace("'", "''"))
    return f"export {name}={shlex.quote(value)}"
