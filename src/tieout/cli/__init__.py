"""The command line: arguments in, one call, the result rendered. Commands import their job only when they run."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tieout.cli import audit, billing, book, closing, demo, revenue, start
from tieout.cli.console import new_app, run
from tieout.version import __version__

_BY_JOB: dict[str, Sequence[Callable[..., None]]] = {
    "Start": (demo.demo, start.init, revenue.check),
    "The billing book": (book.extract, billing.bill, billing.match, book.sandbox),
    "Close a month, from downloads": (closing.review, closing.close, closing.decide, closing.withdraw),
    "Reconcile your own tables": (revenue.reconcile, revenue.import_),
    "Prove a figure": (audit.explain, audit.verify, audit.diff),
}


class _GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, commands in _BY_JOB.items():
            names = [_name_of(command) for command in commands]
            with formatter.section(job):
                formatter.write_dl([(name.ljust(9), self.commands[name].get_short_help_str(120)) for name in names])


def _name_of(command: Callable[..., None]) -> str:
    return command.__name__.rstrip("_")


app = new_app()
for command in chain(*_BY_JOB.values()):
    app.command(_name_of(command))(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tieout {__version__}")
        raise typer.Exit


@app.callback(cls=_GroupedByJob)
def _tieout(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Figures that Finance can sign. Start with: tieout demo"""


def main() -> None:
    run(app, "tieout")
