"""Work that runs beside other work is whole by the end, and stops with it."""

import threading

import pytest
from support import CONTRACT, case, contents

import tieout
from tieout.engines import duck
from tieout.errors import RunError
from tieout.reconciliation import run

ENDLESS = "select count(*) from range(1000000000000000) where hash(range) = 1"


@pytest.fixture(params=[True, False], ids=["beside", "in turn"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(duck, "_fit_memory", lambda engine, _: setattr(engine, "trades_memory_for_time", request.param))


def test_the_outputs_are_the_same_either_way(core, either_way):
    assert contents(tieout.reconcile(case("core", "again")).output_dir, CONTRACT) == contents(core / "out", CONTRACT)


def test_a_file_that_cannot_be_written_publishes_nothing(core, either_way, monkeypatch):
    def fail(ledger, folder):
        raise RunError("The disk is full.")

    before = contents(core / "out")
    monkeypatch.setattr(run, "OUTPUTS", [*run.OUTPUTS, fail])
    with pytest.raises(RunError, match="The disk is full"):
        tieout.reconcile(core)
    assert contents(core / "out") == before


def test_a_failure_interrupts_the_statements_that_run_beside_it():
    has_started, interrupted = threading.Event(), []

    def work(engine):
        has_started.set()
        with pytest.raises(KeyboardInterrupt):
            engine.one_row(ENDLESS)
        interrupted.append(True)

    with duck.open_duck() as engine:
        engine.trades_memory_for_time = True
        with pytest.raises(RunError, match="The page failed"), engine.meanwhile(work):
            has_started.wait()
            raise RunError("The page failed.")
        assert interrupted
        assert engine.one_row("select 1") == (1,)
