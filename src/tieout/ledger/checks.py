"""The tie-out. Each file under sql/checks must return no rows, or nothing is published."""

from tieout.errors import RunError
from tieout.ledger.steps import Runner

_MOST_SHOWN = 3


def tie_out(runner: Runner) -> None:
    failures = []
    for step in runner.steps.values():
        if step.layer == "checks":
            query = f"select subject, expected, found from ({runner.query(step.name)}\n) as failures"
            for subject, expected, found in runner.engine.rows(f"{query} order by subject limit {_MOST_SHOWN}"):
                failures.append(
                    f"{step.name}: {subject} should be {_or_nothing(expected)}, and is {_or_nothing(found)}"
                )
    if failures:
        heading = "The figures do not tie out, so nothing was published. This is a fault in tieout, not in your files."
        raise RunError("\n  ".join([heading, *failures]))


def _or_nothing(figure: object) -> object:
    return "nothing" if figure is None else figure
