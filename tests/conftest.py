import os
import shutil
from pathlib import Path

import commands
import duckdb
import pytest
from hypothesis import HealthCheck, settings
from support import case

import tieout

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

VARIABLES = ("VENDOR_BASE_URL", "PM_CLIENT_ID", "PM_CLIENT_SECRET", "ACCOUNT_BOOK_FILE", "OUTPUT_DIR", "WORKSPACE")


@pytest.fixture(autouse=True)
def away_from_home(tmp_path, monkeypatch):
    """No test sees the developer's own tenant, workspace or settings."""
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_wait_for_the_disk(monkeypatch):
    """No test can see what a flush is for. Those of a flush that fails put their own in its place."""
    monkeypatch.setattr(os, "fsync", os.fstat)


@pytest.fixture(autouse=True)
def one_thread_for_each_worker(request, monkeypatch):
    """Workers fill the cores already, so DuckDB's threads would only wait for each other.

    Threads change the order of rows, so properties, slow tests and those marked `threads` keep them.
    """
    marks = {mark.name for mark in request.node.iter_markers()}
    if "PYTEST_XDIST_WORKER" in os.environ and "seed" not in request.fixturenames and not marks & {"slow", "threads"}:
        connect = duckdb.connect

        def connect_with_one_thread(*arguments, config=(), **options):
            return connect(*arguments, config=dict(config, threads=1), **options)

        monkeypatch.setattr(duckdb, "connect", connect_with_one_thread)


@pytest.hookimpl(tryfirst=True)  # Before -m chooses among them.
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "spark"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def core_reconciled_once(tmp_path_factory):
    tieout.reconcile(root := case("core", tmp_path_factory.mktemp("reconciled") / "core"))
    return root


@pytest.fixture
def core(core_reconciled_once):
    """A test's own copy of the case `core`, with the outputs of its reconciliation."""
    return Path(shutil.copytree(core_reconciled_once, "core"))


@pytest.fixture
def cli():
    """Run the command in this process."""
    return commands.run_here


@pytest.fixture
def cli_process():
    """Run the command in a process of its own, for what is settled when Python starts."""
    return commands.run_in_a_process


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def open_page(browser):
    """Open a report, and fail if it fetches anything, shows a dialog or throws."""
    page, mishaps = browser.new_page(), []
    page.on("request", lambda request: request.is_navigation_request() or mishaps.append(request.url))
    page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: mishaps.append(error))

    def visit(path):
        page.goto(path.resolve().as_uri())
        return page

    yield visit
    page.close()
    assert mishaps == []
