"""The command line: arguments in, one call, the result rendered. Commands import their job only when they run."""

from typing import Annotated

import typer

from tieout.cli import billing, book, closing, demo, proof, revenue, start
from tieout.cli.console import new_app, run
from tieout.version import __version__

app = new_app()
for command in (
    demo.demo, book.extract, book.sandbox, start.init, revenue.import_, revenue.check, revenue.reconcile,
    closing.close, closing.withdraw, billing.match, billing.bill, proof.explain, proof.verify, proof.diff,
):  # fmt: skip
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tieout {__version__}")
        raise typer.Exit


@app.callback()
def _tieout(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Figures that Finance can sign. Start with: tieout demo"""


def main() -> None:
    run(app, "tieout")
