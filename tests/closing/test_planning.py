"""A close of small files is planned less and kept to one thread, which changes only how fast it is."""

import shutil
from pathlib import Path

import pytest

import tieout
from tieout.engines import duck

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("case", ["shop", "agency"])
def test_a_close_is_the_same_when_it_is_planned_as_a_large_one(tmp_path, monkeypatch, case):
    root = shutil.copytree(Path(__file__).parents[1] / "cases" / case, tmp_path / case)

    def lists_in(folder):
        tieout.close(root, period="2024-10", output_dir=folder)
        return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.csv")}

    as_small = lists_in(tmp_path / "small")
    monkeypatch.setattr(duck, "_FEW_BYTES", 0)
    assert "journal.csv" in as_small
    assert lists_in(tmp_path / "large") == as_small
