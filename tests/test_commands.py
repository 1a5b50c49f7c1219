"""The commands as a user meets them: the demo, exit codes, and outputs that land whole or not at all."""

import errno
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from reviewing import reviewing, words_of
from support import CASES, CONTRACT, STRIPE, case, contents, csv_rows, read_json, workspace

import tieout
from tieout.billing.bill_to_cash.findings import VERDICTS
from tieout.cli import app
from tieout.demo.run import MARCH_TRIAL_BALANCE, run_demo
from tieout.outputs.csv import write_rows
from tieout.publish import publishing
from tieout.reconciliation import run

ROOT = Path(__file__).parent.parent


def test_each_page_that_the_demo_names_leads_with_its_figures(cli, open_page):
    paths = re.findall(r"\S+\.html", cli("demo").stdout)
    assert paths
    for path in paths:
        assert open_page(Path(path)).locator(".headlines div").count() >= 4


@pytest.mark.slow
def test_the_demo_shows_everything_and_its_suggestions_work(cli):
    done = cli("demo")
    assert (done.returncode, done.stderr) == (0, "")
    *commands, last = re.findall("^  tieout (.*)", done.stdout, re.MULTILINE)
    assert [cli(*command.split()).returncode for command in commands] == [0, 0]
    assert done.stdout.endswith("tieout review tieout-demo\n")
    assert cli("reconcile", "tieout-demo").stdout in (ROOT / "README.md").read_text(encoding="utf-8")
    with reviewing(last.split()[1]) as review:
        assert "March 2026" in words_of(review.get("/"))
    assert {row["verdict"] for row in csv_rows("tieout-demo/out/bill_to_cash.csv")} == set(VERDICTS)
    kinds = {row["kind"] for row in csv_rows("tieout-demo/out/exceptions.csv")}
    assert kinds >= {"duplicate", "orphan", "order_not_paid", "cash_differs", "over_refunded"}
    found = tieout.explain("client_0003", "tieout-demo")
    assert [each.kind for each in found] == ["customer", "customer", "account"]
    assert found[1].summary.endswith("in the close of 2026-03-01 to 2026-03-31.")
    february, march = (read_json(f"tieout-demo/{name}/close.json") for name in ("closes/2026-02", "out/2026-03"))
    assert ({proof["outcome"] for proof in february["proofs"]}, february["signed_by"]) == ({"ties"}, "The demo")
    assert [row["difference"] for row in february["ledger"]] == [0] * 4
    assert february["revenue"]["fees"] > 0 < march["open_exceptions"]
    assert cli("demo").returncode == 0


@pytest.mark.slow
def test_the_demos_march_can_be_decided_and_then_ties_to_its_ledger():
    demo = Path("demo")
    draft = run_demo(demo).draft
    exceptions = read_json(draft.output_dir / "exceptions.json")
    assert [(row["kind"], row["status"]) for row in exceptions] == [
        *[("payout_missing", "open")] * 2,
        *[("receipt_unallocated", "open")] * 2,
        ("receipt_going_back", "open"),
        ("receipt_unallocated", "open"),
    ]
    lost, unnamed, _, by_parent, room_hire, interest = exceptions
    decisions = [(lost["key"], "accept", ""), *((row["key"], "not a receipt", "") for row in (room_hire, interest))]
    decisions += [
        (row["key"], *(row["candidates"][0][part] for part in ("decision", "to"))) for row in (unnamed, by_parent)
    ]
    rows = [(*decision, "A. Weber", "Looked into") for decision in decisions]
    write_rows(demo / "decisions.csv", ["key", "decision", "to", "by", "reason"], rows)
    shutil.copy(demo / MARCH_TRIAL_BALANCE, demo / "sources")

    signed = tieout.close(demo, period="2026-03", sign="A. Weber")
    assert (signed.open_exceptions, bool(signed.close_dir)) == (0, True)
    assert [proof.name for proof in signed.proofs if proof.outcome != "ties"] == ["Arrival"]
    customers = csv_rows(signed.output_dir / "customers.csv")
    assert [row["name"] for row in customers if not row["canonical_customer_id"].startswith("client_")] == []


def test_the_demo_never_writes_over_a_real_workspace(cli):
    before = contents(workspace() / "in")
    assert (cli("demo", "books").returncode, contents("books/in")) == (2, before)


def test_exit_codes(cli):
    root = case("core")
    Path("file").touch()
    assert cli("reconcile", env={"WORKSPACE": str(root)}).returncode == 0
    assert cli("reconcile", root, "--strict", "--out", "strict").returncode == 3
    assert contents("strict", CONTRACT) == contents(root / "out", CONTRACT)
    for arguments, code in (
        ([root, "--out", "file/out"], 1),
        (["nowhere"], 2),
        ([root, "--config", "nothing.toml"], 2),
        ([root, "--out", root / "in"], 2),
        ([root, "--memory-limit", "lots"], 2),
        ([root, "--master", "local"], 2),
    ):
        done = cli("reconcile", *arguments)
        assert (done.returncode, done.stderr.count("error: ")) == (code, 1)


def test_a_files_text_cannot_drive_the_terminal(cli):
    root = workspace(payments=["P1,O1,5,USD,captured", "\x1b[2JP2,O1,5,USD,\x1b]0;x\x07"])
    for done in cli("reconcile", root), cli("explain", "O1", root):
        assert "\x1b" not in done.stdout + done.stderr
        assert "\\x1b[2JP2" in done.stdout + done.stderr


def test_a_file_open_in_excel_rolls_the_others_back(monkeypatch):
    tieout.reconcile(workspace(), xlsx=True)
    before, replace = contents("books/out"), Path.replace

    def held(path, target):
        if target.name == "region_summary.json" and path.parent.name == "new":
            raise PermissionError(errno.EACCES, "in use by another process")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held)
    with pytest.raises(tieout.RunError, match=r"region_summary\.json could not be replaced"):
        tieout.reconcile(case("core"), output_dir="books/out")
    assert contents("books/out") == before


def test_a_second_run_on_a_folder_says_so():
    with publishing(Path("books/out"), "other"), pytest.raises(tieout.RunError, match="Another tieout run"):
        tieout.reconcile(workspace())


def test_an_input_that_changes_during_the_run_publishes_nothing(monkeypatch):
    monkeypatch.setattr(run, "OUTPUTS", [lambda *_: workspace(payments=["P1,O1,5,USD,captured"])])
    with pytest.raises(tieout.RunError, match="changed while it was being read"):
        tieout.reconcile(workspace())
    assert contents("books/out") == {}


@pytest.mark.skipif(os.name == "nt", reason="Sends a POSIX signal.")
def test_ctrl_c_leaves_no_temporary_files():
    workspace(payments=[f"P{n},O1,{n},USD,captured" for n in range(300_000)])
    (scratch := Path("scratch").absolute()).mkdir()
    # A test run in the background hands its children an ignored SIGINT.
    code = "import signal, tieout.cli; signal.signal(signal.SIGINT, signal.default_int_handler); tieout.cli.main()"
    command = [sys.executable, "-c", code, "reconcile", "books", "--xlsx"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(Path("books/out").rglob("ledger_orders.parquet")):
            time.sleep(0.005)
        assert [path.stat().st_mode & 0o777 for path in scratch.iterdir()] == [0o700]
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert (process.returncode, list(scratch.iterdir()), os.listdir("books/out")) == (130, [], [".tieout.lock"])  # noqa: PTH208


@pytest.mark.skipif(os.name == "nt", reason="Needs a POSIX terminal.")
@pytest.mark.slow
def test_a_terminal_is_shown_progress_which_a_script_is_spared(cli):
    def on_a_terminal(*arguments):
        screen, terminal = os.openpty()
        command, shown = [sys.executable, "-m", "tieout", *map(str, arguments)], b""
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
            os.close(terminal)
            with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:  # Linux ends it with an error.
                while piece := file.read(4096):
                    shown += piece
        return shown.decode()

    assert "Writing reports" in on_a_terminal("reconcile", root := case("core"))
    assert "Checking inputs" in on_a_terminal("verify", root)
    assert "Comparing their rows" in on_a_terminal("diff", root, root)
    assert "Writing the tables" in on_a_terminal("import", STRIPE, "--to", "imported")
    assert cli("verify", root).stderr == ""


def test_help_imports_nothing_heavy():
    code = "import sys, tieout.cli; print(*{'duckdb', 'httpx2', 'jinja2', 'pyspark', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


def test_the_reference_names_every_command_flag_and_function():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name, command in app.commands.items():
        (row,) = re.findall(rf"^\| `tieout {name}\b.*", page, re.MULTILINE)
        flags = {flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")}
        assert set(re.findall("--[a-z-]+", row)) == flags
    assert [name for name in tieout.__all__ if not getattr(tieout, name) or name not in page] == []


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?(.*?)\)", page.read_text(encoding="utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            headings = re.findall("^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in ["", *anchors], f"{page.name}: {target}#{anchor}"


def test_help_groups_the_commands_by_job(cli):
    assert re.search(r"The billing book:\n  extract .*\n(?s:.*)Prove a figure:\n  explain ", cli("--help").stdout)


def test_the_page_on_closing_shows_what_its_commands_print(cli):
    page = (ROOT / "docs" / "close-a-month.md").read_text(encoding="utf-8")
    set_up = re.search("```sh\ntieout (.*?)\n```", page, re.DOTALL)[1]
    command, printed = re.search("```console\n[$] tieout (close .*?)\n(.*?)```", page, re.DOTALL).groups()
    assert cli(*shlex.split(set_up)).returncode == 0
    shutil.copytree(CASES / "shop" / "sources", "books/sources", dirs_exist_ok=True)
    assert cli(*command.split(), env={"COLUMNS": "100"}).stdout.replace(os.sep, "/") == printed
