"""What a match writes: a row for each placement, a summary of the money at stake, and a page."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from operator import attrgetter
from pathlib import Path

from tieout.json_writer import write_json
from tieout.money import total
from tieout.receivables.verdicts import IN_ORDER, VERDICTS, Match, is_placed
from tieout.reports.csv import write_rows
from tieout.reports.html import write_page
from tieout.reports.model import Headline, Notice, Page, Table, counted

ROWS, SUMMARY, PAGE = "bill_to_cash.csv", "bill_to_cash_summary.json", "bill_to_cash.html"
_SHOWN = {
    "Verdict": "verdict", "Currency": "currency", "Fee": "fee", "Invoiced": "invoiced", "Collected": "collected",
    "Refunded": "refunded", "Set aside": "set_aside", "At stake": "at_stake",
}  # fmt: skip
_GROUPS = {
    "Invoiced wrongly": ("not_on_book", "invoiced_on_hold", "wrong_account", "invoiced_no_fee", "invoice_differs"),
    "Never invoiced": ("not_invoiced",),
    "Not collected": ("invoiced_unpaid", "short_paid"),
    "Overpaid": ("over_paid",),
}


@dataclass(frozen=True)
class Stake:
    verdict: str
    currency: str
    placement_count: int
    at_stake: Decimal


@dataclass(frozen=True)
class MatchResult:
    placement_count: int
    unlinked_order_count: int
    verdicts: list[Stake]
    warnings: list[str]
    output_dir: Path


def summarise(matches: list[Match], unlinked: int, flags: list[str], folder: Path) -> MatchResult:
    stakes = defaultdict(list)
    for each in matches:
        stakes[each.verdict, each.currency].append(each.at_stake)
    keys = sorted(stakes, key=lambda key: (list(VERDICTS).index(key[0]), key[1]))
    warnings = list(flags)
    if wrong := sum(each.verdict not in IN_ORDER for each in matches):
        warnings.append(f"{counted(wrong, 'placement')} of {len(matches):,} to look into. See {PAGE}.")
    early = [each for each in matches if each.invoice_count and each.stage and not is_placed(each.stage)]
    if early:
        placements = f"{counted(len(early), 'placement')}, such as {early[0].placement_id}"
        warnings.append(f"Invoiced though not at the stage placed: {placements}.")
    if unlinked and not any(each.invoice_count for each in matches):
        warnings.append("No order is linked to a placement. Give the orders table a placement_id column.")
    verdicts = [Stake(*key, len(stakes[key]), total(stakes[key])) for key in keys]
    return MatchResult(len(matches), unlinked, verdicts, warnings, folder)


def write_outputs(folder: Path, matches: list[Match], result: MatchResult, names: Mapping[str, str | None]) -> None:
    """`names` gives the name of each placement's account."""
    header = [name for name in Match._fields if name != "at_stake"]
    write_rows(folder / ROWS, header, map(attrgetter(*header), matches))
    write_json(folder / SUMMARY, {key: value for key, value in vars(result).items() if key != "output_dir"})

    def table(title: str, chosen: list[Match]) -> Table:
        chosen.sort(key=lambda each: (-abs(each.at_stake), -each.invoiced, -(each.fee or 0), each.placement_id))
        figures = attrgetter(*_SHOWN.values())
        rows = [[each.placement_id, names.get(each.placement_id) or each.client_id, *figures(each)] for each in chosen]
        return Table(title, ["Placement", "Account", *_SHOWN], rows, full_list=ROWS)

    verdicts = [
        (each.verdict, VERDICTS[each.verdict], each.placement_count, each.currency, each.at_stake)
        for each in result.verdicts
    ]
    page = Page(
        "Bill to cash",
        f"{counted(len(matches), 'placement')} against their invoices and cash. "
        f"Linked to no placement: {counted(result.unlinked_order_count, 'order')}.",
        _headlines(result),
        [
            Table("Verdicts", ["Verdict", "Meaning", "Placements", "Currency", "At stake"], verdicts, bar=4),
            Notice("Flags", [warning for warning in result.warnings if PAGE not in warning], "alert"),
            table("To look into", [each for each in matches if each.verdict not in IN_ORDER]),
            table("In order", [each for each in matches if each.verdict in IN_ORDER]),
        ],
    )
    write_page(folder / PAGE, page)


def _headlines(result: MatchResult) -> list[Headline]:
    fine = sum(each.placement_count for each in result.verdicts if each.verdict in IN_ORDER)
    headlines = [Headline("In order", fine, f"of {counted(result.placement_count, 'placement')}", "lead")]
    for label, verdicts in _GROUPS.items():
        for currency in sorted({each.currency for each in result.verdicts}):
            stakes = [each for each in result.verdicts if each.verdict in verdicts and each.currency == currency]
            count = sum(each.placement_count for each in stakes)
            at_stake, detail = total(each.at_stake for each in stakes), f"{currency}, on {counted(count, 'placement')}"
            headlines.append(Headline(label, at_stake, detail, "alert" if count else "plain"))
    return headlines
