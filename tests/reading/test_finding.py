"""Which files are a table's, and what is said of those that only look like it."""

import os

import pytest
from support import HEADERS, workspace

import tieout

PAYMENTS = f"{HEADERS['payments']}\nP1,O1,5,USD,captured\n"
needs_links = pytest.mark.skipif(os.name == "nt", reason="Links need special rights on Windows")


def books(files, **tables):
    folder = workspace(**{"payments": None} | tables) / "in"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def refused():
    with pytest.raises(tieout.InputError) as caught:
        tieout.reconcile("books")
    return str(caught.value)


@needs_links
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("payments.csv", "payments.csv"),
        ("payments.csv", "gone.csv"),
        ("payments", "."),
        ("payments/b.csv", "b.csv"),
        ("payments/again", "again"),
        ("payments/again", "."),
        ("payments/again", "../.."),
    ],
)
def test_a_link_that_loops_or_leads_nowhere_is_refused(link, target):
    (books({"payments/a.csv": PAYMENTS} if "/" in link else {}) / link).symlink_to(target)
    assert refused().startswith(f"{link}: is a link ")


@needs_links
def test_a_link_to_a_real_folder_is_read_and_an_unrelated_loop_is_no_matter():
    folder = books({"../lake/a.csv": PAYMENTS})
    (folder / "payments").symlink_to("../lake")
    (folder / "other.xlsx").symlink_to("other.xlsx")
    assert tieout.reconcile("books").gross_revenue_usd == 5
