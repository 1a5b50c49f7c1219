"""A whole month in Firefox, which differs from Chromium in its forms, its cookies and its policies."""

import os
import shutil
from pathlib import Path

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from reviewing import NAME, decisions_in, reviewing, small_firm

import tieout

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on PATH")
    browser = Marionette(bin=path, headless=True, port=0, gecko_log=str(tmp_path / "firefox.log"), startup_timeout=300)
    browser.start_session()
    yield browser
    browser.cleanup()
    browser.instance.runner.profile.cleanup()


def test_a_month_is_closed_from_an_empty_folder(firefox):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_for(words):
        def has_loaded(_):
            return words in find("main").text and firefox.execute_script("return document.readyState") == "complete"

        Wait(firefox, 120, ignored_exceptions=MarionetteException).until(has_loaded, message=words)

    def press(key, then):
        firefox.actions.sequence("key", "keyboard").send_keys(key).perform()
        wait_for(then)

    downloads = Path(shutil.move(small_firm(), "downloads"), "sources").absolute()
    with reviewing("books") as review:
        firefox.navigate(review.address)
        find("[name=company]").send_keys("Nordlicht")
        find("[name=currency]").send_keys("EUR")
        find("button.primary").click()
        wait_for("What to download")
        find("#files").send_keys("\n".join(map(str, downloads.iterdir())))
        wait_for("4 files added")
        review.post("/settings/one", section="close", key="takings", value='"not invoiced"')
        press(Keys.ENTER, "Not ready to sign")
        press(Keys.ENTER, "Allocate to INV-1001")
        wait_for("→")
        press(f"1{NAME}{Keys.ENTER}", "Decided: Receipt unallocated, 1,200.00 EUR")
        press(Keys.ENTER, "Decided: Receipt unallocated, 800.00 EUR")
        press(Keys.ENTER, "Decided: Payout missing, 48.00 EUR")
        press(f"2Interest{Keys.ENTER}", "Ready to sign")
        press(Keys.ENTER, "You sign what is on this page")
        find("main button.primary").click()
        wait_for("January 2025 is signed")
    assert [word for word, _ in decisions_in("books")] == ["allocate", "allocate", "pair", "not a receipt"]
    assert tieout.verify("books").findings == []
