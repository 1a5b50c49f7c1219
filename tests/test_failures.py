"""When the disk, the terminal or a stored file misbehaves, the exit code and the message still tell the truth."""

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import STRIPE, workspace

import tieout
from tieout.manifest import read_manifest, relative, sha256, sha256_if_present, typed_part
from tieout.publish import publishing
from tieout.scratch import scratch_folder

pytestmark = pytest.mark.slow

posix_only = pytest.mark.skipif(os.name == "nt", reason="Needs POSIX links, signals or devices.")


def publish(folder, text="new"):
    with publishing(Path(folder), "job") as publication:
        (publication.stage / "figures.txt").write_text(text)
        publication.commit(settings={}, details={}, inputs={})


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("details", '{"a":' + "[" * 100_000 + "]" * 100_000 + "}"),
        ("details", "[]"),
        ("outputs", '{"a": 1}'),
        ("inputs", r'{"a\u0000": "0"}'),
        ("started_at", '"2026-01-01T00:00:00"'),
        ("started_at", '"0001-01-01T00:00:00+01:00"'),
    ],
    ids=lambda text: text[:24],
)
def test_a_nested_or_mistyped_manifest_is_refused_by_name(key, value):
    publish("out")
    path = Path("out/job_manifest.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {key: "HERE"}).replace('"HERE"', value))
    with pytest.raises(tieout.InputError, match=r"job_manifest\.json: is not a readable manifest"):
        read_manifest(path)


def test_a_mistyped_part_of_a_manifest_is_refused_by_name():
    with pytest.raises(tieout.InputError, match=r"job_manifest\.json: is not a readable manifest"):
        typed_part({"caveats": 5}, dict[str, list[str]], Path("job_manifest.json"))


@posix_only
@pytest.mark.parametrize("name", ["loop", "loop/inside"])
@pytest.mark.parametrize(
    "use",
    [sha256, sha256_if_present, publish, lambda path: relative(path, Path()), lambda path: relative(Path(), path)],
)
def test_a_loop_of_links_is_refused_by_name(use, name):
    Path("loop").symlink_to("loop")
    with pytest.raises(tieout.InputError, match=f"{name}: leads into a loop of links"):
        use(Path(name))


@pytest.fixture(scope="module")
def kept_once(tmp_path_factory):
    tieout.reconcile(root := workspace(tmp_path_factory.mktemp("kept")), keep="november")
    return root


@pytest.fixture
def close(kept_once):
    return Path(shutil.copytree(kept_once, "books"), "closes", "november")


@pytest.mark.parametrize("inside", ["", "out", "in", "new", "in/a/b/c", "out/a/b", "new/../../../elsewhere"])
def test_nothing_is_written_in_a_close_at_any_depth(close, inside):
    before = sorted(close.rglob("*"))
    with pytest.raises(tieout.InputError, match="is part of a close"):
        tieout.reconcile("books", output_dir=close / inside)
    with pytest.raises(tieout.InputError, match="is part of a close"):
        tieout.import_exports([STRIPE], close / inside, force=True)
    assert sorted(close.rglob("*")) == before


@posix_only
def test_a_close_is_known_through_links_and_when_its_outputs_were_moved(close):
    Path("link").symlink_to(close / "in")
    Path("dangling").symlink_to(close / "in" / "not" / "yet")
    for folder in "link/a/b", "dangling", "link/../a/b":
        with pytest.raises(tieout.InputError, match="is part of a close"):
            publish(folder)
    (close / "out").rename("signed")
    with pytest.raises(tieout.InputError, match="is part of a close"):
        publish("signed/a/b")


@posix_only
def test_what_only_lies_near_a_close_may_be_written(close):
    Path("CLOSED.txt").write_text("The office is closed on Friday.")
    Path("view").mkdir()
    Path("view/out").symlink_to(close.absolute() / "out")
    for folder in "books", "books/out/a/b", "books/closes", "books/closes/november-2", "view/report":
        publish(folder)
        assert Path(folder, "figures.txt").exists()


def refuse_fsync(monkeypatch, is_refused, code):
    def fsync(descriptor):
        if is_refused(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)


@posix_only
@pytest.mark.parametrize(
    ("is_refused", "code", "warns"),
    [(stat.S_ISDIR, errno.EINVAL, False), (stat.S_ISDIR, errno.EIO, True), (stat.S_ISREG, errno.ENOTSUP, False)],
)
def test_a_refused_fsync_does_not_fail_a_run_that_published(monkeypatch, caplog, is_refused, code, warns):
    refuse_fsync(monkeypatch, is_refused, code)
    publish("out")
    assert Path("out/figures.txt").read_text() == "new"
    assert ("could not be flushed" in caplog.text) is warns


def test_a_file_that_fails_to_reach_the_disk_is_not_published(monkeypatch):
    publish("out", "old")
    refuse_fsync(monkeypatch, stat.S_ISREG, errno.ENOSPC)
    with pytest.raises(tieout.RunError, match="free space"):
        publish("out")
    assert Path("out/figures.txt").read_text() == "old"


def test_json_on_a_terminal_has_the_same_values_and_no_control_characters(cli):
    name = "Zoë\x7f\x9b2J\u202e\u2066\u200f\x1b"
    result = tieout.reconcile(workspace(customers=[f"C1,C1,{name}.,West{name}."]))
    done = cli("explain", "C1", "books", "--json")
    assert json.loads(done.stdout)[0]["facts"]["region"] == f"West{name}."
    assert "Zoë" in done.stdout
    assert done.stdout.replace("\n", "").isprintable()
    assert "\x9b2J\u202e" in (result.output_dir / "region_summary.json").read_text(encoding="utf-8")


def run_with_broken(stream, how, *arguments):
    """Run a command whose stdout or stderr is a pipe with no reader, a full device, or closed."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "tieout", *map(str, arguments)]
    with ExitStack() as stack:
        if how == "closed":
            command = ["sh", "-c", f'exec "$@" {1 if stream == "stdout" else 2}>&-', "sh", *command]
        elif how == "full":
            if not Path("/dev/full").exists():
                pytest.skip("There is no /dev/full.")
            streams[stream] = stack.enter_context(Path("/dev/full").open("wb"))
        else:
            reading_end, streams[stream] = os.pipe()
            os.close(reading_end)
            stack.callback(os.close, streams[stream])
        return subprocess.run(command, **streams, text=True, check=False)


@posix_only
@pytest.mark.parametrize("how", ["no reader", "full", "closed"])
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_run_that_published_exits_0_whatever_became_of_its_streams(stream, how):
    done = run_with_broken(stream, how, "reconcile", workspace())
    assert (done.returncode, tieout.verify("books").findings) == (0, [])
    if stream == "stdout":
        assert ("warning: Standard output is incomplete" in done.stderr) is (how == "full")
        assert "Traceback" not in done.stderr


@posix_only
def test_a_broken_stream_hides_no_finding_and_no_error(core):
    Path("core/out/customer_metrics.csv").write_text("edited")
    assert run_with_broken("stdout", "no reader", "verify", core).returncode == 3
    assert run_with_broken("stderr", "full", "reconcile", "nowhere").returncode == 2


@posix_only
def test_an_answer_that_could_not_be_written_is_a_failure_unless_its_reader_left(core):
    lost = run_with_broken("stdout", "full", "explain", "C001", core, "--json")
    assert (lost.returncode, lost.stderr.splitlines()[-1][:36]) == (1, "error: Standard output is incomplete")
    assert run_with_broken("stdout", "no reader", "explain", "C001", core).returncode == 0


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """An empty TMPDIR, for this process and its children."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def start_a_run_with_rows():
    code = """if True:
        from tieout.scratch import scratch_folder
        with scratch_folder() as folder:
            (folder / "rows").write_text("rows")
            print(folder / "rows", flush=True)
            input()
    """
    process = subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    return process, Path(process.stdout.readline().strip())


def rows_of_a_killed_run():
    process, rows = start_a_run_with_rows()
    with process:
        process.kill()
    return rows


def test_a_scratch_folder_is_private_and_goes_even_after_an_error(temporary):
    with pytest.raises(ZeroDivisionError), scratch_folder() as folder:
        (entry,) = temporary.iterdir()
        assert os.name == "nt" or stat.S_IMODE(entry.stat().st_mode) == 0o700
        assert list(folder.iterdir()) == []
        (folder / "rows").write_text("rows")
        raise ZeroDivisionError
    assert list(temporary.iterdir()) == []


def test_a_killed_runs_rows_are_swept_and_a_live_runs_are_not(temporary):
    live, live_rows = start_a_run_with_rows()
    with live, scratch_folder() as own:
        dead_rows = rows_of_a_killed_run()
        assert dead_rows.exists()
        with scratch_folder():
            assert (dead_rows.exists(), live_rows.exists(), own.exists()) == (False, True, True)
        live.communicate("\n")
    assert list(temporary.iterdir()) == []


@posix_only
def test_the_sweep_follows_no_link_and_spares_other_users(temporary, monkeypatch):
    rows = rows_of_a_killed_run()
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: rows.stat().st_uid + 1)
        with scratch_folder():
            assert rows.exists()
    (entry,) = temporary.iterdir()
    moved = entry.rename(Path("elsewhere").absolute())
    entry.symlink_to(moved)
    with scratch_folder():
        assert rows.exists()
    entry.unlink()
    (entry / rows.parent.name).mkdir(parents=True)
    (entry / rows.parent.name / "link").symlink_to(moved)
    with scratch_folder():
        assert (entry.exists(), len(list(moved.rglob("rows")))) == (False, 1)
