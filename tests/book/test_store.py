"""Nothing that was changed in the store is ever published."""

import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from tieout.billing.book import job

AS_FORMAT_1 = """
alter table placements drop column checksum;
alter table accounts drop column checksum;
alter table state drop column checksum;
pragma user_version = 1;
"""
EDITS = {
    "a fee": (b'"fee_amount":777', b'"fee_amount":977'),
    "a name": (b'"Quentin"', b'"Quentim"'),
    "an account": (b'"client_id":"c2"', b'"client_id":"c1"'),
    "an id": (b'"id":"p2"', b'"id":"p9"'),
    "a deletion": (b'"is_deleted":true', b'"is_deletes":true'),
    "a revival": (b'true,"client_id":"c1"', b'false,"client_id":"c"'),
}


@pytest.fixture
def office(office):
    """Only the last two placements are recent, so no catching up reads the others again."""
    odd = {"fee_amount": 777, "candidate_name": "Quentin", "client_id": "c2"}
    recent = [{"updated_at": f"2025-{month}-01T00:00:00Z"} for month in ("08", "09")]
    office.holds({}, odd, {"is_deleted": True}, *recent, accounts=[{}, {"status": "inactive"}])
    return office


def leave_a_store(office, kind):
    """Gives the store's path, and the option that builds on it."""
    if kind == "failed read":
        office.fault("403", "clients", times=1)
        office.refuses("403")
        return office.folder / job.STORE / "reading.sqlite", {"resume": True}
    office.extract()
    path = office.folder / job.STORE / "last.sqlite"
    if kind == "format 1":
        run_sql(path, AS_FORMAT_1)
    return path, {"incremental": True}


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script + "; vacuum")


def mode(office):
    return office.review()["read"]["mode"]


KINDS = pytest.mark.parametrize("kind", ["last read", "failed read", "format 1"])


@KINDS
def test_a_sound_store_is_built_on(office, kind):
    _, option = leave_a_store(office, kind)
    office.tenant.update(office.tenant.placements[0], fee_amount=5)
    assert office.extract(**option).placement_pages == 2  # The changes, and the count.
    assert mode(office) != "full"
    assert office.read() == office.expected()


@KINDS
@pytest.mark.parametrize("edit", EDITS)
def test_a_changed_value_is_not_published(office, kind, edit):
    path, option = leave_a_store(office, kind)
    path.write_bytes(path.read_bytes().replace(*EDITS[edit]))
    office.extract(**option)
    assert mode(office) == "full"
    assert office.read() == office.expected()


@pytest.mark.parametrize("kind", ["last read", "failed read"])
def test_a_changed_schema_does_not_stop_the_run(office, kind):
    path, option = leave_a_store(office, kind)
    run_sql(path, "alter table accounts rename column record to recorx")
    office.extract(**option)
    assert office.read() == office.expected()


@KINDS
def test_a_lost_row_is_not_hidden_by_one_that_placemint_removed(office, kind):
    path, option = leave_a_store(office, kind)
    run_sql(path, "delete from placements where id = 'p2'")
    office.tenant.remove(office.tenant.placements, office.tenant.placements[0])
    office.extract(**option)
    assert office.read() == office.expected()


@KINDS
def test_no_changed_byte_is_published_or_stops_the_run(office, kind, tmp_path):
    path, option = leave_a_store(office, kind)
    sound, random = path.read_bytes(), Random(1)
    shutil.copytree(office.folder, tmp_path / "before")
    for position in random.sample([index for index, byte in enumerate(sound) if byte], 30):
        shutil.copytree(tmp_path / "before", office.folder, dirs_exist_ok=True)
        damaged = bytearray(sound)
        damaged[position] ^= 1 << random.randrange(8)
        path.write_bytes(damaged)
        office.extract(**option)
        assert office.read() == office.expected(), position


@pytest.mark.parametrize("name", ["book_extract.json", "book_review.json", "book_manifest.json"])
def test_a_store_of_format_1_that_nothing_vouches_for_is_rebuilt(office, name):
    path, option = leave_a_store(office, "format 1")
    if name == "book_extract.json":
        for edited in path, office.folder / name:  # The two agree, and only the manifest tells.
            edited.write_bytes(edited.read_bytes().replace(*EDITS["a fee"]))
    else:
        (office.folder / name).unlink()
    office.extract(**option)
    assert mode(office) == "full"
    assert office.read() == office.expected()


@pytest.mark.parametrize("kind", ["last read", "format 1"])
@pytest.mark.parametrize(
    "damage",
    [
        """update state set json = cast(replace(cast(json as text), 'Z"', '"') as blob)""",
        """update state set json = cast('{"x":' || printf('%.100000c', '[') as blob)""",
        """update placements set record = cast('{"x":' || printf('%.100000c', '[') as blob)""",
        "update placements set record = 5",
        "delete from state",
    ],
)
def test_a_nested_or_mistyped_store_is_rebuilt(office, kind, damage):
    path, option = leave_a_store(office, kind)
    run_sql(path, damage)
    office.extract(**option)
    assert mode(office) == "full"
