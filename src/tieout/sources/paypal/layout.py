"""The columns of PayPal's activity download, and of its shorter ones, in six languages."""

from dataclasses import replace

from tieout.engines.sql import literal
from tieout.reading.dates import best_orders, read_date
from tieout.reading.headers import Header, plain_name
from tieout.reading.schema import Column
from tieout.settings import SourceSettings
from tieout.sources.exports.layout import FirstRows, Layout, Leave, Versions, cells_of, optional
from tieout.sources.exports.row_types import meaning_of
from tieout.sources.intake import Intake
from tieout.sources.paypal.times import with_moments
from tieout.sources.paypal.types import NOTICE, PATTERNS

_GROSS = "avant_commission brut brutto lordo bruto"
_AMOUNT = "montant betrag importo bedrag importe"  # The shorter downloads have this, or Amount, in its place.
_NAMES = (
    Column("date", "date", "datum data fecha", filled=True),
    Column("type", "text", "typ art tipo description beschreibung descrizione omschrijving descripción", filled=True),
    optional("currency", "currency", "devise währung valuta divisa moneda"),
    Column("gross", "amount", f"{_GROSS} {_AMOUNT} amount"),
    optional("fee", "amount", "fees commission frais gebühr gebühren entgelt tariffa kosten comisión tarifa"),
    optional(
        "transaction_id",
        "id",
        "numéro_de_transaction n_de_transaction transaktionscode codice_transazione transactiereferentie "
        "transactie_id id_de_transacción",
    ),
    optional("time", "text", "heure uhrzeit zeit orario ora tijd hora"),
    optional("time_zone", "text", "fuseau_horaire zeitzone fuso_orario tijdzone zona_horaria"),
    optional("name", "text", "nom nome naam nombre"),
    optional("status", "text", "état etat stato estado"),
    optional(
        "from_email_address",
        "text",
        "de_l_adresse_email adresse_email_de_l_expéditeur absender_email_adresse indirizzo_email_mittente "
        "van_emailadres correo_electrónico_del_remitente",
    ),
    optional(
        "to_email_address",
        "text",
        "à_l_adresse_email adresse_email_du_destinataire empfänger_email_adresse indirizzo_email_destinatario "
        "naar_emailadres correo_electrónico_del_destinatario",
    ),
    optional(
        "reference_txn_id",
        "id",
        "numéro_de_la_transaction_de_référence numéro_de_transaction_de_référence n_de_transaction_de_référence "
        "zugehöriger_transaktionscode codice_transazione_di_riferimento id_de_referencia_de_trans",
    ),
    optional("country_code", "text", "code_pays ländervorwahl ländercode codice_paese"),
    optional("balance", "amount", "solde guthaben saldo"),
    optional(
        "balance_impact",
        "text",
        "impact_sur_le_solde auswirkung_auf_guthaben impatto_sul_saldo effect_op_saldo repercusiones_en_el_saldo",
    ),
    optional("net", "amount", "netto neto total totale totaal summe gesamt"),
    optional(
        "sales_tax", "amount", "tva taxe_de_vente umsatzsteuer iva imposta_sulle_vendite imposte_sulle_vendite btw"
    ),
    optional("invoice_number", "text", "numéro_de_facture rechnungsnummer numero_fattura"),
)
# Older downloads have three dots where a row moves no money.
_COLUMNS = tuple(replace(column, blank="...") if column.type == "amount" else column for column in _NAMES)
_NEVER_CHANGING = "date", "gross", "fee", "net", "sales_tax"
_IS_MEMO = f"""
coalesce(strip_accents(lower(balance_impact)) in ('memo', 'promemoria'), meaning = {literal(NOTICE)})
"""
# One id may stand on several rows: a payment and its denial, or both sides of a conversion. Rows that differ in
# nothing, not even in the balance after them, are one row pasted twice.
_SHARING = "transaction_id, currency, gross < 0, meaning"
_KEY = f"""
concat_ws(' ', {_SHARING}, dense_rank() over (partition by part, {_SHARING} order by date, gross, balance))
"""


def _derive(rows: str, settings: SourceSettings, intake: Intake) -> str:
    meaning = meaning_of("type", rows, PATTERNS, settings, intake)
    # PayPal leaves out the currency where an account has only one.
    currency = (
        f"coalesce(cast(currency as varchar), if(has_currency, null, {literal(intake.currency.code)})) as currency"
    )
    fee = "if(has_fee, fee, net - gross) as fee"
    query = f"select * replace ({currency}, {fee}), {meaning} as meaning from {with_moments(rows, intake)}"
    blank = (
        "case when has_transaction_id and transaction_id is null then 'Transaction ID' when gross is null then 'Gross' "
    )
    blank += "when currency is null then 'Currency' end"
    intake.refuse(
        f"({query}) where not {_IS_MEMO} and {blank} is not null",
        blank,
        lambda column: (f"this row moves the balance, but has no {column}", "Download it again, unedited."),
    )
    return query


def _is_day_first(header: Header, rows: FirstRows) -> bool:
    """A translated download is, unless its dates show otherwise: they follow the account's country."""
    orders = best_orders(map(read_date, cells_of("date", header, rows)))
    return "dmy" in orders and _is_among(header.name_of("gross"), f"{_GROSS} {_AMOUNT}")


def _is_paypals(header: Header, _: FirstRows) -> bool:
    """A bank's table may have a date, a type, an amount and an id too."""
    found = header.positions.keys()
    if not header.is_complete:
        return False
    if _is_among(header.name_of("gross"), f"gross {_GROSS}") and found >= {"currency", "fee", "transaction_id"}:
        return True
    has_its_own_column = not found.isdisjoint({"balance_impact", "reference_txn_id", "from_email_address"})
    has_its_own_column |= "receiptid" in map(plain_name, header.names)
    return has_its_own_column or found >= {"time", "time_zone", "name"}


def _is_among(name: str, names: str) -> bool:
    return plain_name(name) in map(plain_name, names.split())


ACTIVITY = Layout(
    "PayPal activity",
    _COLUMNS,
    id="transaction_id",
    key=_KEY,
    content=("date", "type", "name", "gross", "currency"),
    amount="gross",
    leaves=(Leave(_IS_MEMO, "memos, which move no money"),),
    versions=Versions(
        describing=tuple(column.name for column in _COLUMNS if column.name not in _NEVER_CHANGING),
        incidental=("status", "time", "time_zone"),
        clash_remedy="Use the downloads unedited.",
    ),
    derive=_derive,
    derived=("meaning",),
    is_day_first=_is_day_first,
    has_its_marks=_is_paypals,
)
