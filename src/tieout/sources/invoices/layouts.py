"""The tables that hold invoices, and how each is told from tables that only look like it."""

from tieout.reading.dates import read_date
from tieout.reading.headers import plain_name
from tieout.reading.part import Part
from tieout.reading.schema import DOWNLOAD, Column, Schema
from tieout.reading.serial_dates import serial_spelt_out
from tieout.sources.exports.layout import cells_of, optional

XERO, LIST, DRAFTS = "Xero sales invoices", "List of invoices", "Invoices to import"

_FIRST_DAY = """
service_start_date service_from service_period_start service_period_from first_day_of_service first_day period_start
period_from start_date leistungsbeginn leistung_von
"""
_LAST_DAY = """
service_end_date service_to service_until service_period_end service_period_to last_day_of_service last_day period_end
period_to end_date leistungsende leistung_bis
"""
_DAYS_OF_SERVICE = optional("service_start", "date", _FIRST_DAY), optional("service_end", "date", _LAST_DAY)

_XERO = Schema(
    DOWNLOAD,
    (
        Column("invoice_number", "id"),
        Column("customer", "text", "contact_name"),
        Column("invoice_date", "date"),
        Column("total", "amount", filled=True),
        Column("open_balance", "amount", "invoice_amount_due"),
        Column("type", "status"),
        Column("status", "status", filled=True),
        Column("line_amount", "amount"),
        optional("due_date", "date"),
        optional("paid", "amount", "invoice_amount_paid"),
        optional("tax", "amount", "tax_total"),
        optional("line_tax", "amount", "tax_amount"),
        optional("currency", "currency"),
        optional("email", "text", "email_address"),
        optional("reference", "text"),
        optional("description", "text"),
        optional("placement", "id", "placement_id"),
        *_DAYS_OF_SERVICE,
    ),
)
_NUMBER = """
invoice invoice_no invoice_num invoice_nr invoice_id invoice_ref inv_no num number no nr document_number document_no
doc_number doc_no rechnungsnummer rechnungsnr factuurnummer numéro_de_facture número_de_factura
"""
_CUSTOMER = """
customer_name customer_full_name client client_name contact contact_name name company company_name account_name debtor
debtor_name bill_to billed_to kunde klant cliente
"""
_DATE = """
date issued issued_on issue_date date_issued date_of_issue invoiced invoiced_on transaction_date document_date
issued_date issued_at rechnungsdatum factuurdatum datum date_de_facture fecha
"""
_TOTAL = """
amount invoice_total invoice_amount total_amount gross gross_amount amount_inc_vat total_inc_vat betrag brutto bedrag
montant total_ttc importe
"""
_OPEN = "open open_amount balance balance_due amount_due amount_outstanding outstanding invoice_amount_due offen"
_LIST = Schema(
    DOWNLOAD,
    (
        Column("invoice_number", "id", _NUMBER),
        Column("customer", "text", _CUSTOMER),
        Column("invoice_date", "date", _DATE),
        Column("total", "amount", _TOTAL),
        optional("due_date", "date", "due due_on date_due payment_due fällig_am vervaldatum échéance vencimiento"),
        optional("open_balance", "amount", _OPEN),
        optional("paid", "amount", "amount_paid paid_amount invoice_amount_paid"),
        optional("tax", "amount", "vat tax_total tax_amount vat_amount"),
        optional("currency", "currency", "currency_code ccy währung valuta devise moneda"),
        optional("type", "status", "transaction_type document_type"),
        optional("status", "status", "invoice_status"),
        optional("email", "text", "email_address customer_email"),
        optional("reference", "text", "ref"),
        optional("description", "text", "memo memo_description details"),
        optional("placement", "id", "placement_id"),
        *_DAYS_OF_SERVICE,
    ),
)
_XERO_DRAFTS = ("contact_name", "quantity", "unit_amount", "account_code", "tax_type")
_DRAFTS = [
    Schema(DOWNLOAD, tuple(Column(name, "text") for name in names))
    for names in (("invoice_number", *_XERO_DRAFTS), ("invoice_no", "customer", "item_amount"))
]
SCHEMAS = {XERO: [_XERO], LIST: [_LIST], DRAFTS: _DRAFTS}

_OF_AN_EXPORT = {"status", "invoiceamountdue", "openbalance"}
_OF_OTHER_TABLES = {"paymentid", "refundid", "chargebackid", "orderstatus", "paymentdate", "bucket", "verdict"}
_OF_A_BANK = {"balance", "runningbalance", "debit", "credit", "paidin", "paidout", "iban", "valuedate", "payee"}


def is_file_to_import(part: Part) -> bool:
    """Whether nothing says what became of each invoice. An export has the columns of an import too, and says so."""
    return not _OF_AN_EXPORT & set(map(plain_name, part.header.names))


def speaks_of_invoices(part: Part) -> bool:
    """Whether its header has a word that no bank's table would."""
    header = part.header
    telling = ("invoice", "rechnung", "factu", "customer", "client", "open", "due", "outstanding")
    names = [plain_name(header.name_of(column)) for column in header.positions]
    return "due_date" in header.positions or any(word in name for name in names for word in telling)


def is_of_quickbooks(part: Part) -> bool:
    """Its lists hold payments too, which have no number. They have all that a bank's table needs, and are none."""
    names = set(map(plain_name, part.header.names))
    if {"transactiontype", "num"} <= names:
        return True
    types = cells_of("type", part.header, part.first_rows()) if names & {"num", "no"} else []
    return "Invoice" in types and "customer" in part.header.positions


def is_list_of_invoices(part: Part) -> bool:
    """Whether the rows are invoices. A bank's table may have the same columns, but few of its rows have a number."""
    names, positions = set(map(plain_name, part.header.names)), part.header.positions
    if names & _OF_OTHER_TABLES or (names & _OF_A_BANK and not speaks_of_invoices(part)):
        return False
    if {"due_date", "open_balance"} <= positions.keys():
        return True
    rows = [dict(enumerate(cells)) for cells in part.first_rows()]
    dated = [row for row in rows if read_date(serial_spelt_out(row.get(positions.get("invoice_date", -1), "")))]
    numbered = [row for row in dated if row.get(positions.get("invoice_number", -1))]
    if speaks_of_invoices(part):
        return 4 * len(numbered) >= 3 * len(dated)
    negative = [row for row in dated if row.get(positions.get("total", -1), "").startswith(("-", "("))]
    return len(numbered) == len(dated) > 4 * len(negative)
