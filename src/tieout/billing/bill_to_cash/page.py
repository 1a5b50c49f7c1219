"""The page of bill to cash, on which each placement opens to its invoices, its cash and what to do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from operator import attrgetter

from tieout.billing.bill_to_cash.findings import ACTIONS, DEBTS, FINDINGS, VERDICTS, WRONGLY_INVOICED, name_of
from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.bill_to_cash.shares import Share
from tieout.billing.bill_to_cash.summary import PAGE, ROWS, UNLINKED, FindingTotal, Largest, MatchResult, Stake, Tally
from tieout.billing.bill_to_cash.verdicts import Match
from tieout.money import total
from tieout.outputs.model import PAGE_ROWS, Cell, Detail, Headline, Notice, OpeningRow, Page, Table, counted

_FIGURES = {"Currency": "currency", "Fee": "fee", "Invoiced": "invoiced", "Collected": "collected"}
_AT_RISK = {"Owed": "owed", "At stake": "at_stake"}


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
        rows.append(OpeningRow([*cells, *figures_of(match)], _detail(match)))
    columns = ["Placement", "Account", "Findings", "Invoices", *figures]
    return Table(title, columns, rows, total_rows=largest.count, full_list=ROWS, on_phone=["Account", on_phone])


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
    return Table("On no placement", columns, list(book.engine.rows(query)), total_rows=count, full_list=UNLINKED)


def _headlines(result: MatchResult, in_order: int) -> Iterator[Headline]:
    """The page's first figures. A wrong invoice counts once, by its verdict, and a debt whatever else is wrong."""
    yield Headline("In order", in_order, f"of {counted(result.placement_count, 'placement')}", "lead")
    verdicts, findings = (list(map(astuple, totals)) for totals in (result.verdicts, result.findings))
    for label, totals, words, is_always_shown in (
        ("Invoiced wrongly", verdicts, WRONGLY_INVOICED, True),
        ("Never invoiced", verdicts, ("not_invoiced",), True),
        ("Not collected", findings, DEBTS, True),
        ("Overpaid", findings, ("over_paid",), True),
        ("Invoiced, but fell through", findings, ("fell_through",), False),
        ("Tax missing", findings, ("tax_missing",), False),
    ):
        for currency in sorted({stake.currency for stake in result.verdicts}):
            found = [(count, stake) for word, code, count, stake in totals if word in words and code == currency]
            if found or is_always_shown:
                detail = f"{currency}, on {counted(sum(count for count, _ in found), 'placement')}"
                yield Headline(label, total(stake for _, stake in found), detail, "alert" if found else "plain")
    cash = [totalled for totalled in result.unlinked if totalled.kind == "cash"]
    for currency in sorted({totalled.currency for totalled in cash}):
        amount = total(totalled.amount for totalled in cash if totalled.currency == currency)
        yield Headline("Cash on no placement", amount, currency, "alert")
