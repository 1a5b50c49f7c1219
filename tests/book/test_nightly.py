"""Resuming, incremental reads, the store, history and the record of each attempt."""

import errno
import gzip
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tieout.billing.book import job
from tieout.billing.book.stamps import catch_up_from
from tieout.billing.book.store import Store
from tieout.billing.placemint.records import Placement
from tieout.errors import InputError
from tieout.publish import publishing

HOUR, DAY = 3600, 86400


def fail_once(office, on="placements", after=3, **options):
    office.fault("403", on, after, times=1)
    office.refuses("403", **options)


def mode(office):
    return office.review()["read"]["mode"]


def test_resume_carries_on_and_catches_up(office):
    began = office.clock.now().replace(microsecond=0)
    fail_once(office)
    office.clock.sleep(5 * HOUR)
    office.tenant.update(office.tenant.placements[0], fee_amount=1)
    office.tenant.update(office.tenant.accounts[0], is_deleted=True)
    office.extract(resume=True)
    assert office.offsets() == [297, 396, 0, 0, 0]  # The rest, the front, the changes, the count.
    assert office.read() == office.expected()
    assert datetime.fromisoformat(office.read("book_manifest.json")["started_at"]) == began


def test_resume_after_the_placements_were_read(office):
    fail_once(office, on="clients", after=0)
    office.tenant.update(office.tenant.placements[300], is_deleted=True)
    assert office.extract(resume=True).placement_pages == 2
    assert office.read() == office.expected()


@pytest.mark.parametrize("order", ["id", "-id", "updated_at", "-updated_at"])
def test_resume_after_the_list_moved(office, order):
    office.sandbox.order, tenant = order, office.tenant
    fail_once(office)
    for record in tenant.placements[::40]:
        tenant.remove(tenant.placements, record)
        tenant.add(tenant.placements, record, id=record["id"] + "x")
        tenant.update(tenant.placements[-100], fee_amount=7)
    office.extract(resume=True)
    assert office.read() == office.expected()


@pytest.mark.parametrize(("hours", "resume"), [(7, True), (0, False)])
def test_otherwise_a_run_starts_afresh(office, hours, resume):
    fail_once(office)
    office.clock.sleep(hours * HOUR)
    office.extract(resume=resume)
    assert office.offsets()[:2] == [0, 99]


def test_a_run_that_succeeded_is_not_resumed(office):
    office.extract()
    office.extract(resume=True)
    assert mode(office) == "full"


def test_incremental_gives_the_bytes_of_a_full_read(office):
    tenant = office.tenant
    office.extract(incremental=True)
    assert mode(office) == "full"
    tenant.update(tenant.placements[3], fee_amount=5)
    tenant.update(tenant.placements[4], is_deleted=True)
    tenant.add(tenant.placements, tenant.placements[5], id="plc_new")
    tenant.update(tenant.accounts[0], status="inactive", updated_at="2020-01-01T00:00:00Z")
    fail_once(office, on="clients", after=0, incremental=True)
    assert office.extract(incremental=True).placement_pages == 2
    assert office.requests[1].query["modified_since"] in {record["updated_at"] for record in tenant.placements}
    incremental = (office.folder / "book_extract.json").read_bytes()
    assert not any("missed" in warning for warning in office.extract().warnings)
    assert (office.folder / "book_extract.json").read_bytes() == incremental


def test_incremental_reads_everything_when_its_count_differs(office):
    office.extract(incremental=True)
    office.tenant.remove(office.tenant.placements, office.tenant.placements[0])
    office.extract(incremental=True)
    assert mode(office) == "full"
    assert office.read() == office.expected()


def test_the_weekly_read_reports_what_the_nightly_ones_missed(office):
    office.extract(incremental=True)
    quiet, modes = office.tenant.placements[0], []
    office.tenant.update(quiet, fee_amount=1, updated_at=quiet["updated_at"])
    for night in range(7):
        office.clock.sleep(DAY - 60)
        office.tenant.update(office.tenant.placements[10 + night], fee_amount=2)
        result = office.extract(incremental=True)
        modes.append(mode(office))
    assert modes == ["incremental"] * 6 + ["full"]
    assert office.review()["missed_by_incremental_reads"] == [quiet["id"]]
    assert "had missed changes to 1 placement ('plc_00001')" in result.warnings[-1]
    assert office.read() == office.expected()


@pytest.mark.parametrize(
    ("stamps", "since"),
    [
        (["2025-01-01T11:44Z", "2025-01-01T11:45Z", "2025-01-01T11:46Z", "2025-01-01T12:00Z"], "2025-01-01T11:45Z"),
        (["2025-01-01T13:40+02:00", "2025-01-01 11:50", "2025-01-01T12:00Z"], "2025-01-01T13:40+02:00"),
        (["2025-01-01T11:59Z", "2025-01-01T12:00Z"], "2025-01-01T11:59Z"),
        (["2025-12-31T23:00Z", "2025-12-31T23:59Z", "2099-01-01T00:00Z"], "2025-12-31T23:00Z"),
        ([1712011200000, 1712011500000, 1712012200000], "1712011200000"),
        (["2025-01-01T11:00Z", None], None),
        (["last Tuesday"], None),
    ],
)
def test_going_back_by_the_length_of_the_read_and_five_minutes(stamps, since):
    ended = datetime(2026, 1, 1, tzinfo=UTC)
    placements = [Placement("p", False, updated_at=stamp) for stamp in stamps]
    assert catch_up_from(placements, ended - timedelta(minutes=10), ended) == since


@pytest.mark.parametrize(
    "damage", ["garbage", "cut", "tenant", "pragma user_version = 99", "update placements set record = x'7b'"]
)
def test_a_store_that_cannot_be_trusted_is_rebuilt(office, damage):
    office.extract()
    fail_once(office)
    for path in (office.folder / job.STORE).iterdir():
        if damage in ("garbage", "cut"):
            path.write_bytes(b"not a database" * 99 if damage == "garbage" else path.read_bytes()[:30_000])
        elif damage == "tenant":
            office.sandbox.client_id = "another"
        else:
            with closing(sqlite3.connect(path)) as database, database:
                database.execute(damage)
    office.extract(resume=True, incremental=True)
    assert mode(office) == "full"
    assert office.read() == office.expected()


def test_history_keeps_each_different_extract_for_keep_days(office, tmp_path):
    (tmp_path / "tieout.toml").write_text("[book]\nkeep_days = 10\n")
    (notes := office.folder / "history" / "2001 notes").mkdir(parents=True)
    kept = []
    for days, fee in (0, 1), (1, 1), (1, 2), (1, 1), (8, 1), (30, 1):
        office.clock.sleep(days * DAY)
        office.holds({"fee_amount": fee})
        office.extract()
        kept.append(len(list(office.folder.glob("history/*/book_review.json.gz"))))
    assert kept == [1, 1, 2, 3, 2, 1]
    (newest,) = office.folder.glob("history/*/book_extract.json.gz")
    assert gzip.decompress(newest.read_bytes()) == (office.folder / "book_extract.json").read_bytes()
    assert notes.exists()


def test_every_attempt_is_recorded_and_a_failure_says_how_old_the_extract_is(office):
    assert office.refuses("is not set", InputError, client_secret="").__notes__ == ["No extract was written."]
    assert office.read("last_run.json")["error"].startswith("PM_CLIENT_SECRET: is not set")
    count = office.extract().placement_count
    success = office.read("last_run.json")
    assert (success["status"], success["summary"]["placement_count"]) == ("succeeded", count)
    office.clock.sleep(2 * DAY + 3 * HOUR + 90)
    office.fault("404")
    assert "it was read 2 days 3 hours ago" in office.refuses("404").__notes__[0]
    failure = office.read("last_run.json")
    assert (failure["status"], failure["extract_read_at"]) == ("failed", success["extract_read_at"])


def test_a_second_run_on_the_folder_says_so_and_leaves(office):
    with publishing(office.folder, "book"):
        office.refuses("Another tieout run")
    assert office.requests == []
    assert not (office.folder / "last_run.json").exists()


def test_a_full_disk_under_the_store(office, monkeypatch):
    office.extract()
    save = Store.save
    monkeypatch.setattr(
        Store, "save", lambda store: (store.database.execute("pragma max_page_count = 10"), save(store))
    )
    office.refuses("disk is full")


def test_a_full_disk_under_the_outputs(office, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    office.extract()
    office.tenant.update(office.tenant.placements[0], fee_amount=1)
    monkeypatch.setattr(gzip.GzipFile, "write", full)
    office.refuses("free space")
    assert office.read("last_run.json")["status"] == "failed"
    assert not (office.folder / ".tieout-staging").exists()


def test_a_disk_with_no_room_for_a_new_file_still_records_the_failure(office, monkeypatch):
    def only_if_there(real):
        def call(path, *arguments, **keywords):
            if path.is_relative_to(office.folder) and not path.exists():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(path, *arguments, **keywords)

        return call

    office.extract()
    monkeypatch.setattr(Path, "mkdir", only_if_there(Path.mkdir))
    monkeypatch.setattr(Path, "open", only_if_there(Path.open))
    office.refuses("free space")
    record = office.read("last_run.json")
    assert (record["status"], "summary" in record) == ("failed", False)


@pytest.mark.skipif(os.name == "nt", reason="Needs a POSIX limit on the size of files.")
def test_a_disk_that_takes_no_byte_leaves_no_record_of_an_earlier_success(office):
    office.extract()
    before = office.published()
    code = "import resource, tieout.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); tieout.cli.main()"
    command = [sys.executable, "-B", "-c", code, "extract"]
    done = subprocess.run(command, env=os.environ | office.env, capture_output=True, text=True, check=False)
    assert (done.returncode, office.published()) == (1, before)
    assert "last_run.json could not be written" in done.stderr
    assert not (office.folder / "last_run.json").exists()
