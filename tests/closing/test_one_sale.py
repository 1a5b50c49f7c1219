"""The manual's page on one sale shows what a close really writes."""

from pathlib import Path

from closes import balances
from support import case

import tieout

PAGE = (Path(__file__).parents[2] / "docs/one-sale.md").read_text(encoding="utf-8")


def test_the_page_has_each_months_journal_and_balances():
    root = case("one_sale", Path("one_sale"))
    closes = [tieout.close(root, period=month, sign="A. Weber") for month in ("2026-01", "2026-02")]
    for result in closes:
        assert f"```csv\n{(result.close_dir / 'journal.csv').read_text(encoding='utf-8')}```" in PAGE
    for role in "bank", "clearing", "in_transit", "deferred", "tax":
        assert "| {:,.2f} | {:,.2f} |".format(*(balances(result).get(role, 0) for result in closes)) in PAGE
