"""Whole months in a real browser, against the real server."""

import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from reviewing import BANK, INVOICES, JANUARY, NAME, decisions_in, reviewing, small_firm

import tieout

expect.set_options(timeout=60_000)

HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}</script>"


@contextmanager
def in_a_tab(browser, root, **options):
    """Fail if a page fetches from elsewhere, breaks its own policy, shows a dialog or throws."""
    with reviewing(root) as review, browser.new_context(base_url=review.origin, **options) as context:
        page, mishaps = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("request", lambda request: request.url.startswith(review.origin) or mishaps.append(request.url))
        page.on("console", lambda message: "Content Security Policy" in message.text and mishaps.append(message.text))
        page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: mishaps.append(error))
        page.goto(review.address)
        yield page
    assert mishaps == []


def wait_for(page, words):
    expect(page.locator("main")).to_contain_text(words)
    page.wait_for_load_state()


def drop(page, *paths):
    files = [{"name": path.name, "text": path.read_text(encoding="utf-8")} for path in paths]
    script = """files => {
        const transfer = new DataTransfer();
        for (const { name, text } of files) transfer.items.add(new File([text], name));
        return transfer;
    }"""
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(script, files)})


def test_two_months_are_closed_from_an_empty_folder(browser):
    downloads = Path(shutil.move(small_firm(), "downloads"), "sources")
    with in_a_tab(browser, "books", timezone_id="Europe/Berlin") as page:
        page.get_by_label("Company").fill("Nordlicht")
        page.get_by_label("Currency").fill("eur")
        page.get_by_role("button", name="Save and go on").click()
        wait_for(page, "What to download")
        drop(page, downloads / "bank.csv", downloads / "invoices.csv", downloads / "stripe.csv")
        wait_for(page, "3 files added")
        for day in "2024-12-31", "2025-02-28":
            page.get_by_label("At the end of").fill(day)
            page.get_by_label("Balance", exact=True).fill("0")
            page.get_by_role("button", name="Add this balance").click()
            wait_for(page, f"at the end of {day} is 0.00 EUR")
        page.get_by_role("link", name="Go to January 2025").click()

        page.get_by_role("link", name="Takings with no invoice").click()
        page.get_by_role("button", name="They are sales with no invoices").click()
        wait_for(page, "5 open")
        page.get_by_role("navigation", name="Kinds").get_by_role("link", name="Receipt unallocated").click()
        page.get_by_role("button", name="Tick all").click()
        page.get_by_label("GROSS INTEREST").uncheck()
        page.get_by_label("Take the suggestion beside each").check()
        page.get_by_label("Your name").fill(NAME)
        page.get_by_role("button", name="Decide those that are ticked").click()
        wait_for(page, "It settles 4 exceptions")
        page.get_by_role("link", name="Start with the largest").click()
        page.get_by_label("It is no customer's money").check()
        page.locator("[name=words_not_a_receipt]").fill("GROSS INTEREST")
        page.get_by_label("Reason", exact=True).fill("Interest")
        wait_for(page, "Unapplied cash3.50 → 0.00")
        page.get_by_role("button", name="Decide").click()

        for month in "January 2025", "February 2025":
            page.get_by_role("link", name="Look it over and sign").click()
            page.get_by_role("button", name=f"Sign {month}").click()
            wait_for(page, f"{month} is signed")
            with page.expect_download() as download:
                page.get_by_role("link", name="QuickBooks Online").click()
            assert ("250131-stripe" in download.value.path().read_text()) == (month == "January 2025")
            page.get_by_role("link", name="Nordlicht").click()

    january = json.loads(Path("books/closes/2025-01/close.json").read_bytes())
    assert (january["revenue"]["net"], january["receivables"]["owed"], january["signed_by"]) == (2150, 450, NAME)
    assert {proof["outcome"] for proof in january["proofs"]} == {"ties"}
    assert json.loads(Path("books/closes/2025-02/signature.json").read_bytes())["timezone"] == "Europe/Berlin"
    assert tieout.verify("books").findings == []


def test_the_keyboard_is_enough(browser):
    with in_a_tab(browser, small_firm()) as page:

        def press(key, then):
            page.keyboard.press(key)
            wait_for(page, then)

        wait_for(page, "Not ready to sign")
        press("Enter", "1 of 5")
        press("j", "2 of 5")
        press("k", "1 of 5")
        page.keyboard.press("1")
        page.keyboard.type(NAME)
        press("Enter", "Decided: Receipt unallocated, 1,200.00 EUR")
        press("Enter", "Decided: Receipt unallocated, 800.00 EUR")
        press("u", "1 decision undone")
        press("Enter", "1 of 4")
        page.keyboard.press("7")
        page.keyboard.type("Just keep it, u know")
        press("Enter", "Accepted: Receipt unallocated, 800.00 EUR")
        page.keyboard.press("/")
        page.keyboard.type("dawson")
        press("Enter", "Open invoices: 1")
    assert decisions_in("books") == [
        ("allocate", "INV-1001"),
        ("allocate", "INV-1002"),
        ("undo", ""),
        ("accept", ""),
    ]


def test_it_works_with_no_script(browser):
    with in_a_tab(browser, small_firm(), java_script_enabled=False) as page:
        page.get_by_role("link", name="Start deciding").click()
        page.get_by_label("Your name").fill(NAME)
        page.get_by_role("button", name="Decide").click()
        wait_for(page, "Decided: Receipt unallocated, 1,200.00 EUR")
    assert decisions_in("books") == [("allocate", "INV-1001")]


PAGES = ["", "/exceptions", "/exceptions?kind=receipt_unallocated", "/tables", "/journal", "/sign", "/search?q=img"]
TABLES = ["transactions", "bank-lines", "debtors", "payouts", "postings", "exceptions"]
PAGES += [f"/tables/{table}" for table in TABLES]
PAGES = [JANUARY + page for page in PAGES] + ["/downloads", "/months", "/decisions", "/invoices", "/chart", "/settings"]


def test_users_text_stays_text_and_fits_a_phone(browser):
    bank = [line.replace("NORTHSTAR TREASURY", HOSTILE) for line in BANK]
    root = small_firm(bank_csv=bank, invoices_csv=[line.replace("Alder Ltd", "W" * 80 + HOSTILE) for line in INVOICES])
    (root / "sources" / "bank.csv").rename(root / "sources" / "'{{7}}' & #?%.csv")
    with in_a_tab(browser, root, viewport={"width": 360, "height": 740}) as page:

        def check():
            assert page.locator("img, main script").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
            return page.locator("main").inner_text()

        page.get_by_role("link", name="Start deciding").click()
        wait_for(page, "Allocate to INV-1001")
        assert check().count(HOSTILE) >= 3
        page.get_by_role("link", name="'{{7}}' & #?%.csv:4").click()
        wait_for(page, "as the file has it")
        assert HOSTILE in check()
        page.go_back()
        page.get_by_label("Accept it as it is").check()
        page.get_by_label("Reason", exact=True).fill(HOSTILE)
        page.get_by_label("Your name").fill(HOSTILE)
        page.get_by_role("button", name="Decide").click()
        wait_for(page, "Accepted")
        page.goto("/company")
        page.get_by_label("Company", exact=True).fill(HOSTILE)
        page.get_by_role("button", name="Save").click()
        wait_for(page, "The company is saved")
        with_the_text = []
        for address in PAGES:
            page.goto(address)
            expect(page.locator("[data-progress]")).to_have_count(0)
            with_the_text += [address.rpartition("/")[2]] if HOSTILE in check() else []
        assert set(with_the_text) == {"exceptions", "search?q=img", "decisions", *TABLES} - {"payouts"}
        page.goto(f"{JANUARY}/tables/payouts")
        expect(page.get_by_text("missing", exact=True)).to_be_visible()
        page.get_by_label("Sort by").select_option(label="Amount, rising")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("tbody tr").first).to_contain_text("po_2")


def test_invoices_are_drafted_once_their_links_are_confirmed(browser, cli):
    cli("demo", "books")
    export = Path("books/sources/xero-invoices.csv")
    Path("books/invoice_numbers.json").unlink()
    Path("books/out/bill_numbers.json").unlink()
    rows = export.read_text(encoding="utf-8").splitlines()
    placement = re.search("plc_[0-9]+", rows[-1])[0]
    export.write_text("\n".join(rows).replace(placement, ""), encoding="utf-8")
    with in_a_tab(browser, "books") as page:
        page.get_by_role("link", name="Invoices", exact=True).click()
        page.get_by_role("button", name="Draft invoices").click()
        wait_for(page, "Invoices that hold placements back")
        expect(page.get_by_label("Is for the placements")).to_have_value(placement)
        page.get_by_role("button", name="Tick all that are suggested").click()
        page.get_by_label("Your name").fill(NAME)
        page.get_by_role("button", name="draft again").click()
        wait_for(page, "1 decision kept")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download invoices_xero.csv").click()
        drafts = download.value.path().read_text(encoding="utf-8")
        export.with_name("later.csv").write_bytes(export.read_bytes())
        page.get_by_role("link", name="Download invoices_xero.csv").click()
        wait_for(page, "draft again first. Changed since: later.csv.")
        expect(page.get_by_role("link", name="Download invoices_xero.csv")).to_have_count(0)
    assert decisions_in("books") == [("link", placement)]
    assert ("plc_" in drafts, placement in drafts) == (True, False)


def test_one_click_decides_though_leaving_a_field_starts_a_preview(browser):
    with in_a_tab(browser, small_firm(), viewport={"width": 1280, "height": 1200}) as page:
        page.goto(f"{JANUARY}/invoice?number=INV-1002")
        page.get_by_label("is the same as another customer").check()
        page.get_by_label("Reason", exact=True).fill("Renamed")
        page.get_by_label("Your name").fill(NAME)
        page.get_by_label("That customer").press_sequentially("Alder Ltd")
        page.get_by_role("button", name="Decide").click(position={"x": 20, "y": 4}, delay=100)
        wait_for(page, "Decided: Dawson Holdings is Alder Ltd.")
