"""The commands of the billing book."""

import os
import shlex
import sys
from contextlib import suppress
from typing import Annotated, Literal

import typer

from tieout.cli.console import AsJson, Config, Strict, Xlsx, finish, say, say_json, say_table, seconds
from tieout.json_writer import write_json
from tieout.outputs.model import counted


def extract(
    out: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where files land. Default: OUTPUT_DIR, or ./output.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="In place of VENDOR_BASE_URL.")] = None,
    client_id: Annotated[str | None, typer.Option(metavar="ID", help="In place of PM_CLIENT_ID.")] = None,
    snapshot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Snapshot to report drift on, in place of ACCOUNT_BOOK_FILE.")
    ] = None,
    config: Config = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on a failed run of the last 6 hours.")] = False,
    incremental: Annotated[
        bool, typer.Option("--incremental", help="Read only changed placements, trusting their updated_at.")
    ] = False,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Publish an empty book over one that had rows.")
    ] = False,
    deadline: Annotated[
        float, typer.Option(parser=seconds, metavar="TIME", help="Stop reading after this long: 90s, 30m, 4h.")
    ] = "4h",  # type: ignore[assignment]  # The default goes through the parser too.
    max_rate: Annotated[float | None, typer.Option(metavar="N", help="At most this many requests a second.")] = None,
    xlsx: Xlsx = False,
    strict: Strict = False,
    as_json: AsJson = False,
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


def sandbox(
    placements: Annotated[int, typer.Option(min=0, metavar="N", help="The size of the book.")] = 500,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same book.")] = 1,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 0,
    order: Annotated[
        Literal["id", "-id", "updated_at", "-updated_at"], typer.Option(help="The order of its lists.")
    ] = "id",
    fault: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=TIMES][@ENDPOINT]", help="Misbehave. May be repeated; --fault list names them."),
    ] = None,
    months: Annotated[
        int, typer.Option(min=0, max=60, metavar="N", help="Start with the book as it stands this many months on.")
    ] = 0,
    move_on: Annotated[
        bool, typer.Option("--move-on", help="Let a month pass in the sandbox that is running on --port.")
    ] = False,
) -> None:
    """Serve a made-up Placemint on this machine.

    Prints the variables that point the extract at it, audits each run's requests, and serves until Ctrl-C.

    Example: tieout sandbox --placements 5000 --fault 429 --fault drop=2
    """
    from tieout.sandbox.faults import PERSISTENT, TRANSIENT, parse_fault
    from tieout.sandbox.server import ask_to_move_on, serve
    from tieout.sandbox.tenant import make_tenant
    from tieout.scratch import scratch_folder

    if fault == ["list"]:
        return say_table((TRANSIENT | PERSISTENT).items())
    if move_on and not port:
        raise typer.BadParameter("give the --port of the running sandbox too.", param_hint="--move-on")
    if move_on:
        return say(str(ask_to_move_on(port)))
    faults = [parse_fault(text) for text in fault or ()]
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
