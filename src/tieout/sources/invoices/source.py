"""Sales invoices and credit notes, from Xero's export or from any list of them."""

from collections.abc import Sequence
from datetime import date

import msgspec

from tieout.doubts import Doubt, doubt
from tieout.engines.sql import literal, literals, lookup, sql_file
from tieout.errors import shown
from tieout.reading.headers import plain_name
from tieout.reading.part import LINES_PER_FILE, Part, Reading, TableFile
from tieout.settings import SourceSettings
from tieout.sources.download_tables import grouped_alike, load_downloads, open_download
from tieout.sources.intake import Intake
from tieout.sources.invoices import layouts
from tieout.sources.invoices.layouts import DRAFTS, LIST, SCHEMAS, XERO
from tieout.sources.invoices.versions import hand_over_each_invoice_once
from tieout.sources.source import Claim, Source

_INVOICE_TYPES = ("sales_invoice", "invoice", "accrec", "tax_invoice", "si", "rechnung", "factuur", "facture")
_CREDIT_TYPES = (
    "sales_credit_note", "credit_note", "credit_memo", "credit", "accreccredit", "adjustment_note", "sc", "gutschrift",
)  # fmt: skip
_ADVANCES = "(sales_|receive_|customer_)?(over|pre)_?payment"
_NOT_SALES = (
    "bill.*|accpay.*|purchase.*|.*payment|estimate|quote|deposit|sales_receipt|refund.*"
    "|expense|check|cheque|transfer|(vendor|supplier)_credit"
)
_MONEY_IN_THE_PACKAGE = {
    "payment": ("payments", "An invoice is paid when a bank's or a processor's file shows the money."),
    "sales_receipt|refund.*": ("sales receipts or refunds", "They count only where a processor's export has them."),
}
_STATUSES = {
    "draft": "draft submitted awaiting_approval",
    "deleted": "deleted",
    "voided": "voided void cancelled",
    "paid": "paid closed settled applied deposited paid_in_full",
    "owed": "awaiting_payment authorised authorized approved open sent viewed unpaid not_paid overdue due not_due "
    "outstanding issued partial partially_paid part_paid unapplied",
}
_STANDING = {word: standing for standing, words in _STATUSES.items() for word in words.split()}


class Invoices(Source):
    name = "invoices"
    layouts = (XERO, LIST, DRAFTS)

    def identify(self, file: TableFile, intake: Intake) -> Claim | None:
        wanted = intake.settings_of(file).layout
        nearly = None
        for layout in (XERO, DRAFTS, LIST):
            if wanted and plain_name(wanted) != plain_name(layout):
                continue
            part = intake.files.open_part(file, SCHEMAS[layout], intake.settings_of(file))
            evidence, lacks = len(part.header.candidates), part.header.missing_names
            if wanted or (layout == XERO and not lacks):
                return Claim(file, layout, evidence, () if wanted else lacks)
            if layout == DRAFTS and not lacks and layouts.is_file_to_import(part):
                return Claim(file, layout, evidence)
            if layout == LIST and layouts.is_of_quickbooks(part):  # Reading it will name any column that it lacks.
                return Claim(file, layout, evidence + 10, is_general=True)
            if layout == LIST and len(lacks) < 2 and layouts.is_list_of_invoices(part):
                # Such a list also has all that a bank's table needs, so a word that settles it must weigh more.
                if layouts.speaks_of_invoices(part):
                    nearly = Claim(file, layout, evidence + 10, lacks, is_general=True)
                elif not lacks:
                    nearly = Claim(file, layout, evidence, is_general=True)
        return nearly

    def extract(self, claims: Sequence[Claim], intake: Intake) -> list[Reading]:
        opened, queries = [], []
        for claim in claims:
            with intake.problems.collecting():
                opened.append(_open(claim, intake))
        intake.warn(*(_doubt_of_drafts(claim.file.name) for claim in claims if claim.layout == DRAFTS))
        file_numbers = {part.reading.file: number for number, (part, _) in enumerate(opened)}
        for number, (parts, settings) in enumerate(grouped_alike(opened)):
            with intake.problems.collecting():
                load_downloads(rows := f"invoice_files_{number}", parts, settings, intake)
                if parts[0].reading.table == DRAFTS:
                    intake.leave(rows, reason="'invoices to import, which may never have been raised'")
                else:
                    queries.append(_in_common_columns(parts[0], settings, rows, file_numbers))
        if queries and not intake.problems.count:
            intake.engine.create_table("invoice_rows_as_read", " union all by name ".join(queries))
            _keep_sales(intake)
            if not intake.problems.count:
                hand_over_each_invoice_once(intake)
                intake.add_advances(f"({sql_file(__package__, 'advances')})")
        return [part.reading for part, _ in opened]


def _open(claim: Claim, intake: Intake) -> tuple[Part, SourceSettings]:
    """Its currency is the company's unless it or its settings say otherwise."""
    settings = intake.settings_of(claim.file)
    settings = msgspec.structs.replace(settings, defaults={"currency": intake.currency.code} | settings.defaults)
    return open_download(claim.file, claim.layout, SCHEMAS[claim.layout], settings, intake), settings


def _doubt_of_drafts(file: str) -> Doubt:
    text = (
        f"{file} is a file to import into an accounting package, so its invoices are not counted. "
        "Import it, export the invoices from the package, and put that export in its place."
    )
    return doubt("invoices_to_import", text, file=file)


def _in_common_columns(part: Part, settings: SourceSettings, rows: str, file_numbers: dict[str, int]) -> str:
    """A query for the rows of files like this one. With `repeats_total`, equal amounts of an invoice are its total."""
    is_xero = part.reading.table == XERO
    repeats_total = is_xero or "total" in plain_name(part.header.name_of("total"))
    # One of the two alone, such as a placement's start date, is no span of service.
    has_both = {"service_start", "service_end"} <= part.header.positions.keys()
    starts, ends = ("service_start[:10]", "service_end[:10]") if has_both else ("null", "null")
    has_tax = "tax" in part.header.positions.keys() | settings.defaults
    return f"""
        select
            * exclude (part, row_order, invoice_number, invoice_date, due_date, type, status, currency),
            cast({starts} as date) as first_day, cast({ends} as date) as last_day,
            {"" if is_xero else "total as line_amount, tax as line_tax,"}
            -- A column of numbers that has a blank comes out of a data frame as 1001.0.
            regexp_replace(invoice_number, '^([0-9]+)[.]0$', '\\1') as number,
            cast(invoice_date[:10] as date) as issued, cast(due_date[:10] as date) as due,
            rtrim(cast(type as varchar), '.') as type, rtrim(cast(status as varchar), '.') as status,
            cast(currency as varchar) as currency,
            {literal(is_xero)} as is_xero, {literal(repeats_total)} as repeats_total,
            {literal(has_tax)} as has_tax, {literal(has_both)} as has_service_start,
            cast({lookup("file", file_numbers)} as bigint) * {LINES_PER_FILE} + line as row_order
        from {rows}
    """


def _keep_sales(intake: Intake) -> None:
    """Make `invoice_rows` of the rows that are of a sales invoice or a credit note, and leave the others."""
    judged = sql_file(
        __package__,
        "judged_rows",
        standing_of_status=lookup("status", _STANDING),
        advances=literal(_ADVANCES),
        not_sales=literal(_NOT_SALES),
        sales_types=literals(_INVOICE_TYPES + _CREDIT_TYPES),
        credit_types=literals(_CREDIT_TYPES),
    )
    intake.engine.create_table("invoice_rows_judged", judged)
    intake.engine.create_view("invoice_rows", "from invoice_rows_judged where why_left is null")
    left, money = "invoice_rows_judged where why_left", {"amount": "line_amount", "currency": "currency"}
    intake.leave(f"{left} <> 'unfamiliar'", reason="why_left", **money)
    intake.leave(f"{left} = 'unfamiliar'", reason="type", **money)
    _say_which_money_is_left(intake)
    for file, type_ in intake.distinct("file, type", f"{left} = 'unfamiliar'"):
        text = f"{file}: rows of the type '{type_}' are not read as invoices. If they are, write the type as Invoice."
        rows = f"{left} = 'unfamiliar' and file = {literal(file)} and type = {literal(type_)}"
        stakes = intake.stakes(rows, "issued", "line_amount")
        intake.warn(doubt("invoice_type_unfamiliar", text, file=file, type=type_).about(stakes))
    for file, status in intake.distinct("file, status", "invoice_rows where standing is null"):
        text = (
            f"{file}: invoices with the unfamiliar status '{status}' are taken to be owed. If they are not, write Void."
        )
        rows = f"invoice_rows where file = {literal(file)} and status = {literal(status)}"
        stakes = intake.stakes(rows, "issued", "line_amount")
        intake.warn(doubt("invoice_status_unfamiliar", text, file=file, status=status).about(stakes))
    kept = "invoice_rows_judged where (why_left is null or is_advance) and"
    blank = "case when number is null and not is_advance then 'number' when customer is null then 'customer' "
    blank += "when issued is null then 'date' when total is null then 'amount' end"
    intake.refuse(
        f"{kept} {blank} is not null",
        f"number, {blank}",
        lambda number, lacking: (
            f"{f'invoice {shown(number)}' if number else 'this invoice'} has no {lacking}",
            "Fill it in, or remove the row.",
        ),
    )
    intake.refuse(
        f"{kept} not regexp_full_match(currency, '[A-Z]{{3}}')",
        "currency",
        lambda currency: (f"{shown(currency)} is not a currency", "Write its code of three letters, such as GBP."),
    )
    intake.refuse(
        "invoice_rows where (first_day is null) <> (last_day is null) or last_day < first_day",
        "number, first_day, last_day",
        _wrong_days_of_service,
    )


def _wrong_days_of_service(number: str, first: date | None, last: date | None) -> tuple[str, str]:
    if first and last:
        return f"the service of invoice {shown(number)} ends on {last}, before it starts on {first}", "Correct them."
    found = f"invoice {shown(number)} has no {'last' if first else 'first'} day of service"
    return found, "Give both days, or neither. If the two columns are not days of service, rename one."


def _say_which_money_is_left(intake: Intake) -> None:
    for type_, (rows, instead) in _MONEY_IN_THE_PACKAGE.items():
        left = f"invoice_rows_judged where regexp_full_match(type, {literal(type_)}) and not is_advance"
        for (file,) in intake.distinct("file", left):
            total = intake.total_in_words(f"{left} and file = {literal(file)}", "abs(total)")
            intake.caveat(f"{file} has {rows} of {total}, which are not invoices. {instead}")


SOURCE = Invoices()
