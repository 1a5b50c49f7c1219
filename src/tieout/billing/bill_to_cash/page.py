"""The page of bill to cash, on which each placement opens to its invoices, its cash and what to do."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from operator import attrgetter
from typing import NamedTuple

from tieout.billing.bill_to_cash.findings import ACTIONS, DEBTS, FINDINGS, VERDICTS, WRONGLY_INVOICED, name_of
from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.bill_to_cash.shares import Share
from tieout.billing.bill_to_cash.summary import PAGE, ROWS, UNLINKED, FindingTotal, Largest, MatchResult, Stake, Tally
from tieout.billing.bill_to_cash.verdicts import Match
from tieout.money import total
from tieout.outputs.model import PAGE_ROWS, Cell, Detail, Headline, Notice, OpeningRow, Page, Table, counted

_UNLINKED_CASH = "Cash on no placement"
_FIGURES = {"Currency": "currency", "Fee": "fee", "Invoiced": "invoiced", "Collected": "collected"}
_AT_RISK = {"Owed": "owed", "At stake": "at_stake"}


class _Total(NamedTuple):
    """A headline, and the verdicts or the findings that it adds up."""

    label: str
    words: Collection[str]
    is_of_verdicts: bool = False
    is_always_shown: bool = True


# A wrong invoice counts once, by its verdict, and a debt whatever else is wrong.
_TOTALS = (
    _Total("Invoiced wrongly", WRONGLY_INVOICED, is_of_verdicts=True),
    _Total("Never invoiced", ["not_invoiced"], is_of_verdicts=True),
    _Total("Not collected", DEBTS),
    _Total("Overpaid", ["over_paid"]),
    _Total("Invoiced, but fell through", ["fell_through"], is_always_shown=False),
    _Total("Tax missing", ["tax_missing"], is_always_shown=False),
)


def bill_to_cash_page(book: InvoicedBook, tally: Tally, result: MatchResult) -> Page:
    subtitle = f"{counted(result.placement_count, 'placement')} against their invoices and cash, on all dates."
    if book.order_count or not book.invoices:
        subtitle += f" Linked to no placement: {counted(result.unlinked_order_count, 'order')}."
    return Page(
        "Bill to cash",
        subtitle,
        list(_headlines(result, tally.in_order.count)),
        [
            findings_table(result),
            _placements("To look into", tally.to_look_into, _FIGURES | _AT_RISK, "At stake"),
            _unlinked(book, result),
            Notice("Flags", [warning for warning in result.warnings if PAGE not in warning], "alert"),
            replace(_totals_table("Verdict", VERDICTS, result.verdicts), note="Each placement has one."),
            _placements("In order", tally.in_order, _FIGURES, "Fee"),
        ],
        company=book.settings.company.name,
        period="all dates",
    )


def findings_table(result: MatchResult) -> Table:
    largest_first = sorted(result.findings, key=lambda found: (found.currency, -abs(found.at_stake)))
    table = _totals_table("Finding", FINDINGS, largest_first)
    return replace(table, note="A placement may have several.", totalled=[])


def _totals_table(noun: str, meanings: Mapping[str, str], totals: Iterable[Stake | FindingTotal]) -> Table:
    rows = [
        (name_of(word), meanings[word], count, currency, stake) for word, currency, count, stake in map(astuple, totals)
    ]
    return Table(f"{noun}s", [noun, "Meaning", "Placements", "Currency", "At stake"], rows, bar=4)


def _placements(title: str, largest: Largest, figures: Mapping[str, str], on_phone: str) -> Table:
    figures_of, rows = attrgetter(*figures.values()), []
    for match in largest.rows():
        findings = ", ".join(map(name_of, dict.fromkeys([match.verdict, *match.findings])))
        cells = match.placement_id, match.client_name or match.client_id, findings, ", ".join(match.invoice_numbers)
        rows.append(OpeningRow([*cells, *figures_of(match)], _detail(match), list(_counted_in(match))))
    columns = ["Placement", "Account", "Findings", "Invoices", *figures]
    shown = ["Account", on_phone]
    return Table(title, columns, rows, total_rows=largest.count, full_list=ROWS, on_phone=shown, standing="Findings")


def _counted_in(match: Match) -> Iterator[str]:
    for label, words, is_of_verdicts, _ in _TOTALS:
        if any(word in words for word in ([match.verdict] if is_of_verdicts else match.findings)):
            yield label


def _detail(match: Match) -> Detail:
    facts: list[tuple[str, Cell]] = [
        (name_of(finding), f"{FINDINGS[finding]}. {ACTIONS.get(finding, '')}".strip()) for finding in match.findings
    ]
    facts += [("Account id", match.client_id), ("Stage", match.stage and match.stage.replace("_", " "))]
    facts += [("Refunded", match.refunded or None), ("Cash not counted", match.set_aside or None)]
    return Detail(facts, _shares_table(match.shares) if match.shares else None)


def _shares_table(shares: Iterable[Share]) -> Table:
    rows: list[list[Cell]] = []
    for share in shares:
        row: list[Cell] = [name_of(share.heading), share.number, share.customer_name or share.customer, share.day]
        rows.append([*row, share.amount, share.currency, share.location])
    columns = ["Row", "Number", "Customer", "Date", "Amount", "Currency", "File and line"]
    return Table("Its invoices and cash", columns, rows, on_phone=["Amount"])


def _unlinked(book: InvoicedBook, result: MatchResult) -> Table:
    query = (
        "select kind, number, customer, day, amount, currency, description, why, location from unlinked "
        f"order by abs(amount) desc nulls last, kind desc, number, location limit {PAGE_ROWS}"
    )
    columns = ["Kind", "Number", "Customer", "Date", "Amount", "Currency", "Text", "Why", "File and line"]
    count = sum(totalled.row_count for totalled in result.unlinked)
    rows = [OpeningRow(row, None, [_UNLINKED_CASH] if row[0] == "cash" else []) for row in book.engine.rows(query)]
    shown = ["Text", "Amount", "Currency"]
    return Table("On no placement", columns, rows, total_rows=count, full_list=UNLINKED, on_phone=shown, standing="Why")


def _headlines(result: MatchResult, in_order: int) -> Iterator[Headline]:
    yield Headline("In order", in_order, f"of {counted(result.placement_count, 'placement')}", "lead")
    verdicts, findings = (list(map(astuple, totals)) for totals in (result.verdicts, result.findings))
    for label, words, is_of_verdicts, is_always_shown in _TOTALS:
        totals = verdicts if is_of_verdicts else findings
        for currency in sorted({stake.currency for stake in result.verdicts}):
            found = [(count, stake) for word, code, count, stake in totals if word in words and code == currency]
            if found or is_always_shown:
                detail = f"{currency}, on {counted(sum(count for count, _ in found), 'placement')}"
                yield Headline(label, total(stake for _, stake in found), detail, "alert" if found else "plain")
    cash = [totalled for totalled in result.unlinked if totalled.kind == "cash"]
    for currency in sorted({totalled.currency for totalled in cash}):
        amount = total(totalled.amount for totalled in cash if totalled.currency == currency)
        yield Headline(_UNLINKED_CASH, amount, currency, "alert")
