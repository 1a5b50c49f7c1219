"""The command that sets up a workspace, and the questions that it asks on a terminal."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from tieout.cli.console import json_option, say, say_result, workspace_argument
from tieout.errors import InputError


@click.command()
@workspace_argument
@click.option("--company", metavar="NAME", help="The company's name, for every page.")
@click.option("--currency", metavar="CODE", help="The currency to report in: EUR, GBP...")
@click.option("--timezone", metavar="ZONE", help="Where days end: Europe/London...")
@click.option("--downloads", is_flag=True, help="There are only downloads: write no tables.")
@json_option
def init(
    *,
    workspace: str | None,
    company: str | None,
    currency: str | None,
    timezone: str | None,
    downloads: bool,
    as_json: bool,
) -> None:
    """Set up a workspace: sources/ and a first tieout.toml.

    On a terminal, with no flags, it asks. With no files in WORKSPACE/sources or WORKSPACE/in, it writes empty tables
    too. Example: tieout init books --currency GBP --timezone Europe/London --downloads
    """
    from tieout import starting as start
    from tieout.settings import workspace_root
    from tieout.sources.company import currency_named
    from tieout.sources.tables import starter

    root = workspace_root(workspace)
    if _is_at_a_terminal() and not (company or currency or timezone or downloads or as_json):
        starter.refuse_to_replace_settings(root)
        say("Press Enter to leave a question for later.")
        company = _ask("The company's name", str)
        currency = _ask("Its currency, such as EUR or GBP", lambda code: currency_named(code, "currency").code)
        timezone = _ask("Its time zone, such as Europe/London", start.zone_named)
        if not (starter.has_tables(root) or starter.has_downloads(root)):
            downloads = not click.confirm("Write six empty tables, to fill from your own systems?", default=False)
    written = start.init(workspace, company=company, currency=currency, timezone=timezone, downloads=downloads)
    questions = start.open_questions(root) if starter.has_downloads(root) else []
    to_answer = [line for question in questions for line in f"\nTo answer: {question}".split("\n")]

    def show(paths: list[Path]) -> None:
        say(*(f"Wrote {path}" for path in paths))
        if unset := [key for key, given in (("currency", currency), ("timezone", timezone)) if not given]:
            say(f"Still to set there: {' and '.join(unset)}.")
        if to_answer:
            say(*to_answer)
        if not starter.has_downloads(root):
            say(f"Downloads, for tieout close, go in {root / 'sources'}")
        say(f"Next: tieout check {root}")

    say_result(written, show, as_json=as_json)
    if as_json and to_answer:  # Programs read a list of paths from stdout.
        say(*to_answer, on_stderr=True)


def _is_at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def _ask(question: str, understand: Callable[[str], str]) -> str | None:
    """Ask until the answer is understood, or is blank."""
    while answer := click.prompt(question, default="", show_default=False).strip():
        try:
            return understand(answer)
        except InputError as error:
            say(*(f"{problem.found}. {problem.remedy}" for problem in error.problems))
    return None
