"""The tie-out. Each file under sql/checks must return no rows, or nothing is published."""

from tieout.books.runner import Runner
from tieout.engines.sql import casts, literal
from tieout.errors import RunError

_MOST_SHOWN = 3
_COLUMNS = dict.fromkeys(["subject", "expected", "found"], "varchar")


def tie_out(runner: Runner) -> None:
    checks = [step.name for step in runner.steps.values() if step.layer == "checks"]
    failures = []
    for name, subject, expected, found in runner.engine.rows(f"{_first_failures(runner, checks)} order by 1, 2"):
        failures.append(f"{name}: {subject} should be {_or_nothing(expected)}, and is {_or_nothing(found)}")
    if failures:
        heading = "The figures do not tie out, so nothing was published. This is a fault in tieout, not in your files."
        raise RunError("\n  ".join([heading, *failures]))


def _first_failures(runner: Runner, checks: list[str]) -> str:
    """One query for all the checks, so that the engine runs them side by side."""
    queries = []
    for name in checks:
        failures = f"select subject, expected, found from ({runner.query(name)}\n) as failures"
        queries.append(
            f"select {literal(name)}, {casts(_COLUMNS)} from ({failures} order by subject limit {_MOST_SHOWN}) as shown"
        )
    return " union all ".join(queries)


def _or_nothing(figure: object) -> object:
    return "nothing" if figure is None else figure
