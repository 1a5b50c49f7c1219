"""The commands and the library function, on the real clock."""

import json
import os
import shlex
import signal
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import tieout
from tieout.billing.placemint.clock import Clock
from tieout.sandbox.months import move_on
from tieout.sandbox.server import serve
from tieout.sandbox.tenant import make_tenant


def start(*arguments, env=None):
    command = [sys.executable, "-m", "tieout", *arguments]
    return subprocess.Popen(command, env=os.environ | (env or {}), stdout=subprocess.PIPE, text=True)


def test_the_nightly_command_prints_its_summary_and_loads_no_duckdb(office, cli_process):
    office.sandbox.clock = Clock()
    office.fault("429-fraction", after=1, times=1, seconds=-0.5)
    done = cli_process("extract", env=office.env | {"PYTHONPROFILEIMPORTTIME": "1"}, module="placemint_book_extract")
    totals = {key: value for key, value in office.expected().items() if key != "placements"}
    effort = {"accounts_resolved": 64, "placement_pages": 6, "client_pages": 1, "token_mints": 1}
    assert (done.returncode, json.loads(done.stdout, parse_float=Decimal)) == (0, totals | effort)
    assert "httpx2" in done.stderr
    assert "duckdb" not in done.stderr
    assert office.sandbox.end_run()[1] == []


@pytest.mark.parametrize(
    ("flags", "env", "code", "message"),
    [
        (["--strict"], {}, 3, "warning: "),
        ([], {"PM_CLIENT_ID": "", "PM_CLIENT_SECRET": ""}, 2, "2 problems"),
        ([], {"PM_CLIENT_SECRET": "wrong"}, 2, "refused these credentials"),
        (["--deadline", "soon"], {}, 2, "90s, 30m or 4h"),
        (["--deadline", "1s", "--max-rate", "0.1"], {}, 1, "deadline"),
        (["--out", __file__], {}, 1, "is a file"),
    ],
)
def test_exit_codes(office, cli, flags, env, code, message):
    done = cli("extract", *flags, env=office.env | env)
    assert done.returncode == code
    assert message in done.stderr
    assert (office.folder / "book_extract.json").exists() is (code == 3)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full.")
def test_a_full_log_and_summary_do_not_fail_a_published_extract(office):
    command = [sys.executable, "-m", "placemint_book_extract", "extract"]
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(command, env=os.environ | office.env, stdout=full, stderr=full, check=False)
    assert (done.returncode, office.read("last_run.json")["status"]) == (0, "succeeded")
    assert office.read() == office.expected()


def test_wrong_options_are_refused_before_any_request(office):
    for url in (
        "localhost:8000",
        "ftp://localhost",
        "http://",
        "http://localhost:99999",
        "http://[",
        "http://localhost?a",
    ):
        office.refuses("VENDOR_BASE_URL", tieout.InputError, base_url=url)
    for number in 0, -1, float("nan"):
        office.refuses("--max-rate", tieout.InputError, max_rate=number)
    office.refuses("line break", tieout.InputError, client_secret="pasted\n")
    assert office.requests == []


def test_a_server_that_is_down(office):
    with serve(make_tenant(0)) as stopped:
        pass
    office.refuses("Cannot connect", base_url=stopped.url)


def test_the_library_function_and_proxies(office, monkeypatch):
    """A second sandbox stands in for the proxy: it serves whatever host it is asked for."""
    with serve(make_tenant(3)) as proxy:
        for name, value in (office.env | {"HTTP_PROXY": proxy.url, "http_proxy": proxy.url}).items():
            monkeypatch.setenv(name, value)
        for name in "NO_PROXY", "no_proxy":
            monkeypatch.delenv(name, raising=False)
        result = tieout.extract()
        assert (result.output_dir, result.placement_count, proxy.log) == (office.folder, 441, [])
        assert tieout.extract("far", base_url="http://vendor.invalid:8000/").placement_count == 3


@pytest.mark.parametrize("endpoint", ["placements", "lookup"])
def test_a_kill_leaves_the_old_extract_and_a_read_to_resume(office, endpoint):
    office.extract()
    before = office.published()
    office.tenant.update(office.tenant.placements[0], fee_amount=1)
    office.before_page(4 if endpoint == "placements" else 1, lambda: (process.kill(), process.wait()), endpoint)
    with start("extract", env=office.env) as process:
        assert process.stdout.read() == ""
    assert office.published() == before
    assert office.read("last_run.json")["status"] == "running"
    office.sandbox.end_run()
    office.sandbox.before_request = lambda _: None
    office.clock.sleep(600)
    office.extract(resume=True)
    assert 99 not in office.offsets()
    assert office.read() == office.expected()


@pytest.mark.skipif(os.name == "nt", reason="Sends POSIX signals.")
@pytest.mark.parametrize(
    ("name", "inherited", "code", "status"),
    [
        ("SIGTERM", "SIG_DFL", 130, "interrupted"),
        ("SIGHUP", "SIG_DFL", 130, "interrupted"),
        ("SIGHUP", "SIG_IGN", 0, "succeeded"),  # As under nohup.
    ],
)
def test_a_signal_to_stop_leaves_no_staged_rows(office, name, inherited, code, status):
    office.before_page(1, lambda: process.send_signal(getattr(signal, name)), "lookup")
    script = f"import signal, tieout.cli; signal.signal(signal.{name}, signal.{inherited}); tieout.cli.main()"
    with subprocess.Popen([sys.executable, "-c", script, "extract"], env=os.environ | office.env) as process:
        assert process.wait() == code
    assert office.read("last_run.json")["status"] == status
    assert not (office.folder / ".tieout-staging").exists()


@pytest.mark.skipif(os.name == "nt", reason="On Windows the variables are printed for PowerShell")
def test_the_sandbox_command_prints_what_the_extract_needs(cli, tmp_path):
    with start("sandbox", "--placements", "250", "--order", "-updated_at", "--fault", "short-page") as sandbox:
        try:
            env = dict(shlex.split(sandbox.stdout.readline())[1].split("=", 1) for _ in range(4))
            assert json.loads(cli("extract", env=env).stdout)["placement_count"] == 245
            sandbox.stdout.readline()
            assert sandbox.stdout.readline().endswith("Audit: clean.\n")
        finally:
            sandbox.terminate()
    assert json.loads((tmp_path / "output" / "book_review.json").read_bytes())["drift"]["accounts"]
    assert cli("sandbox", "--fault", "gremlins").returncode == 2


@pytest.mark.skipif(os.name == "nt", reason="On Windows the variables are printed for PowerShell")
def test_a_sandbox_moves_on_alike_when_restarted_and_while_it_runs(cli, tmp_path):
    tenant = make_tenant(60)
    months = [move_on(tenant), move_on(tenant)]
    with start("sandbox", "--placements", "60", "--months", "1") as sandbox:
        try:
            env = dict(shlex.split(sandbox.stdout.readline())[1].split("=", 1) for _ in range(4))
            hint = sandbox.stdout.readline().partition("pass: tieout")[2].split()
            assert cli(*hint).stdout == f"{months[1]}\n"
            cli("extract", env=env)
        finally:
            sandbox.terminate()
    rows = json.loads((tmp_path / "output" / "book_extract.json").read_bytes())["placements"]
    assert [row["stage"] for row in rows] == [each["stage"] for each in tenant.placements if not each["is_deleted"]]
    assert cli("sandbox", "--move-on").returncode == 2
