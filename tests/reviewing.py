"""The real review in a process of its own, and a small firm for it to work on."""

import html
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
from business import write_lines
from closes import books, charge, payout
from support import csv_rows

JANUARY = "/months/2025-01"
NAME = "A. Weber"

INVOICES = [
    "InvoiceNumber,ContactName,InvoiceDate,DueDate,Total,InvoiceAmountPaid,InvoiceAmountDue,Currency,Status",
    "INV-1001,Alder Ltd,2025-01-02,2025-02-01,1200.00,0.00,1200.00,EUR,Awaiting Payment",
    "INV-1002,Dawson Holdings,2025-01-03,2025-02-02,800.00,0.00,800.00,EUR,Awaiting Payment",
    "INV-1003,Müller & Söhne,2025-01-04,2025-02-03,450.00,0.00,450.00,EUR,Awaiting Payment",
]
BANK = [
    "Date,Description,Amount,Balance",
    "2024-12-31,RENT,-100.00,1000.00",
    "2025-01-08,STRIPE PAYMENTS,97.00,1097.00",
    "2025-01-14,NORTHSTAR TREASURY,1200.00,2297.00",
    "2025-01-15,OMEGA NOMINEES,800.00,3097.00",
    "2025-01-20,CARD SETTLEMENT,48.00,3145.00",
    "2025-01-31,GROSS INTEREST,3.50,3148.50",
    "2025-02-15,RENT,-100.00,3048.50",
    "2025-02-28,GROSS INTEREST,3.60,3052.10",
    "2025-03-12,RENT,-100.00,2952.10",
]
STRIPE = [
    charge(1, "01-03", "100.00", "3.00", "po_1"),
    payout("po_1", "01-06", "97.00"),
    charge(2, "01-13", "50.00", "2.00", "po_2"),
    payout("po_2", "01-17", "48.00"),
]
BALANCES = ["account,date,currency,balance", "stripe,2024-12-31,EUR,0.00", "stripe,2025-02-28,EUR,0.00"]


def small_firm(**files):
    """January has a payout that came under other words, two receipts that quote nothing, and interest."""
    files = {"bank_csv": BANK, "invoices_csv": INVOICES, "balances_csv": BALANCES} | files
    return books(STRIPE, '[close]\ntakings = "not invoiced"   # as agreed\n', **files)


def add_line(path, line):
    write_lines(path, *Path(path).read_text(encoding="utf-8").splitlines(), line)


def decisions_in(root):
    path = Path(root, "decisions.csv")
    return [(row["decision"], row["to"]) for row in csv_rows(path)] if path.exists() else []


class Review:
    """A client that has opened the address which the server printed."""

    def __init__(self, process, address):
        self.process, self.address, self.origin = process, address, address.partition("/?")[0]
        self.client = httpx2.Client(base_url=self.origin, headers={"Origin": self.origin}, timeout=300, trust_env=False)
        assert self.client.get(address).status_code == 302

    def get(self, path, **query):
        response = self.client.get(path, params=query or None, follow_redirects=True)
        return self._when_done(response)

    def post(self, path, files=None, **form):
        return self._when_done(self.client.post(path, data=form, files=files, follow_redirects=True))

    def exception(self, words, month=JANUARY):
        """The address of the first exception that says those words."""
        items = re.findall(r'<a class="item" href="(.*?)">(.*?)</a>', self.get(f"{month}/exceptions").text, re.DOTALL)
        return next(address for address, about in items if words in html.unescape(about))

    def decide(self, words, decision, **form):
        return self.post(self.exception(words), decision=decision, **{"by": NAME, "reason": "Looked into"} | form)

    def accept_all(self, month=JANUARY):
        keys = re.findall(r'<li><a class="item" href="\S+/(\S+)"', self.get(f"{month}/exceptions").text)
        return self.post(f"{month}/exceptions", keys=keys, decision="accept", by=NAME, reason="Looked into")

    def sign(self, month=JANUARY, **form):
        return self.post(f"{month}/sign", shown=field(self.get(f"{month}/sign"), "shown"), by=NAME, **form)

    def _when_done(self, response):
        while response.status_code == 202:
            response = self.client.get(response.url, follow_redirects=True)
        assert response.status_code != 500, response.url
        return response


@contextmanager
def reviewing(root):
    command = [sys.executable, "-m", "tieout", "review", str(root), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            review = Review(process, re.search(r"http\S+", process.stdout.readline())[0])
            with closing(review.client):
                yield review
        finally:
            process.terminate()
            _, errors = process.communicate()
    assert "Traceback" not in errors, errors


def words_of(response):
    """A page's own text, without its frame."""
    content = response.text.partition("<main")[2] or response.text
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", content)).split())


def field(response, name):
    return html.unescape(re.search(f'name="{name}"[^>]*? value="(.*?)"', response.text, re.DOTALL)[1])


def links_in(response, pattern):
    """Each link whose address has that pattern, with its words."""
    found = re.findall(r'<a href="([^"]*)"(?: title="[^"]*")?>([^<]*)</a>', response.text)
    return [(html.unescape(address), html.unescape(words)) for address, words in found if re.search(pattern, address)]
