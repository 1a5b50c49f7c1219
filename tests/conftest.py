import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture
def cli():
    """Run the real command in a process of its own."""

    def run(*arguments, env=None, module="tieout"):
        done = subprocess.run(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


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
