"""The command line: arguments in, one call, the result rendered. Commands import their job only when they run."""

from itertools import chain

import click

from tieout.cli import audit, billing, book, closing, demo, revenue, start
from tieout.cli.console import Commands, run
from tieout.version import __version__

_BY_JOB = {
    "Start": (demo.demo, start.init, revenue.check),
    "The billing book": (book.extract, billing.bill, billing.match, book.sandbox),
    "Close a month, from downloads": (closing.review, closing.close, closing.decide, closing.withdraw),
    "Reconcile your own tables": (revenue.reconcile, revenue.import_),
    "Prove a figure": (audit.explain, audit.verify, audit.diff),
}
_HELP = {"help_option_names": ["-h", "--help"]}


class _GroupedByJob(Commands):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, commands in _BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(f"{command.name:9}", command.get_short_help_str(120)) for command in commands])


@click.group(cls=_GroupedByJob, commands=list(chain(*_BY_JOB.values())), context_settings=_HELP)
@click.version_option(__version__, message="tieout %(version)s", help="Show the version.")
def app() -> None:
    """Figures that Finance can sign. Start with: tieout demo"""


def main() -> None:
    run(app, "tieout")
