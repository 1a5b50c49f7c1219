"""A few of the simulator's seeds, and that it can fail. `make simulate` runs thousands."""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from simulator import mishaps
from simulator.evidence import why_unrevealable
from simulator.life import INVOICES
from simulator.run import BrokenError, Simulation, true_scenes

import tieout.closing.run

SHOP, SUBSCRIPTIONS, AGENCY = 0, 1, 2


def first_month(seed):
    return next(true_scenes(seed))[1]


@pytest.mark.parametrize("trade", [SHOP, SUBSCRIPTIONS, AGENCY])
def test_a_first_month_is_signed_only_as_it_was(trade):
    simulation = Simulation(trade, Path("books"), mishaps_a_month=1)
    simulation.run(months=1)
    assert simulation.signings[-1].is_signed


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3, 6))
def test_month_after_month_is_signed_only_as_it_was(seed):
    Simulation(seed, Path("books")).run()
    assert len(list(Path("books/closes").glob("*/signature.json"))) == 3


def test_a_product_that_signs_whatever_differs_is_caught(monkeypatch):
    monkeypatch.setattr(tieout.closing.run, "reasons_not_to_sign", lambda _: [])
    scene = first_month(SUBSCRIPTIONS)
    files = [replace(file, rows=tuple(row for row in file.rows if row.kind != "fee")) for file in scene.files]
    with pytest.raises(BrokenError, match="revenue: fees was signed as"):
        Simulation(SUBSCRIPTIONS, Path("books")).sign_with_mishap("fees lost", replace(scene, files=files))


def test_a_product_that_signs_nothing_is_caught(monkeypatch):
    monkeypatch.setattr(tieout.closing.run, "reasons_not_to_sign", lambda _: ["No."])
    with pytest.raises(BrokenError, match=r"it was refused: No\."):
        Simulation(SUBSCRIPTIONS, Path("books"), mishaps_a_month=0).run()


@pytest.mark.parametrize("trade", [SHOP, SUBSCRIPTIONS, AGENCY])
def test_true_downloads_are_never_excused_as_unrevealable(trade):
    scenes = [scene for seed in range(trade, 24, 3) for _, scene in true_scenes(seed)]
    assert {why_unrevealable(scene) for scene in scenes} == {None}


def test_a_lost_invoice_is_excused_only_while_nothing_pays_it():
    scene = first_month(AGENCY)
    (export,), firm, month = scene.files_of(INVOICES), scene.firm, scene.month
    paid = {number for row in firm.rows if row.kind == "receipt" and row.day in month for number, _ in row.settles}
    unpaid = next(row for row in export.rows if row.day in month and row.kind == "invoice" and row.id not in paid)
    assert why_unrevealable(scene.swap_row(export, unpaid)) == "an unpaid invoice that was never exported"
    assert why_unrevealable(scene.swap_row(export, next(row for row in export.rows if row.id in paid))) is None


def test_a_seed_always_gives_the_same_files_and_mishaps():
    once, again = (mishaps.any_mishap(first_month(SHOP), Random(1)) for _ in range(2))
    assert once == again


def test_only_one_file_of_the_simulator_knows_the_product():
    files = Path(__file__).with_name("simulator").rglob("*.py")
    knowing = [path.name for path in files if re.search(r"^(from|import) tieout", path.read_text("utf-8"), re.M)]
    assert knowing == ["product.py"]
