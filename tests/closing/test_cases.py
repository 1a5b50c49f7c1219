"""Made-up workspaces in which a wrong month could be signed, a download misread or a journal wrong."""

import shlex
import shutil
import tomllib
from collections import Counter
from decimal import Decimal
from functools import reduce
from pathlib import Path

import pytest
from closes import debit_less_credit, decide
from support import CASES, csv_rows, read_json

pytestmark = pytest.mark.slow

ALL_CASES = {
    name: case
    for file in ("proofs.toml", "files.toml", "journal.toml")
    for name, case in tomllib.loads((CASES / file).read_text(encoding="utf-8")).items()
}
USUAL_SETTINGS = 'timezone = "Europe/London"\n[company]\ncurrency = "GBP"\n'


def open_exceptions(folder):
    rows = csv_rows(folder / "exceptions.csv")
    return {row["key"]: row["amount"].lstrip("-") for row in rows if row["status"] == "open"}


def run_steps(steps, cli):
    """Gives the last command's outcome, and the folder of the last close."""
    done, folder = None, None
    for command, *arguments in map(shlex.split, steps):
        assert not done or done.returncode == 0
        if command == "cp":
            shutil.copy(*arguments)
        elif command == "settle":
            amount, *decision = arguments
            decide(".", *([key, *decision] for key, size in open_exceptions(folder).items() if size == amount))
        else:
            done = cli(command, *arguments)
            folder = Path("out", arguments[arguments.index("--period") + 1] if "--period" in arguments else "all")
    return done, folder


@pytest.mark.parametrize("name", ALL_CASES)
def test_the_month_is_right_or_is_not_signed(name, cli):
    case = ALL_CASES[name]
    for file, text in ({"tieout.toml": USUAL_SETTINGS} | case["files"]).items():
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(text, encoding="utf-8")
    done, folder = run_steps(case["run"], cli)
    if "stops" in case:
        assert done.returncode == 2
        assert any(word in " ".join(done.stderr.lower().split()) for word in case["stops"])
        return
    assert done.returncode == case.get("exit", 0)
    summary, moved = read_json(folder / "close.json"), Counter()
    for row in csv_rows(folder / "balances.csv"):
        moved[row["role"]] += debit_less_credit(row, "debits", "credits")

    assert set(case.get("open", [])) <= set(open_exceptions(folder).values())
    assert case.get("open") != [] or not open_exceptions(folder)
    for path, figure in case.get("figures", {}).items():
        assert reduce(dict.get, path.split("."), summary) == Decimal(figure)
    for role, figure in case.get("moved", {}).items():
        assert moved[role] == Decimal(figure)
    for account in case.get("accounts", []):
        assert any(all(str(found[name]) == text for name, text in account.items()) for found in summary["accounts"])
    for proof, outcome in case.get("proofs", {}).items():
        assert {found["outcome"] for found in summary["proofs"] if found["name"] == proof} == {outcome}
    for file, text in case.get("has", {}).items():
        assert text in (folder / file).read_text(encoding="utf-8")
    for file, text in case.get("lacks", {}).items():
        assert text not in (folder / file).read_text(encoding="utf-8")
