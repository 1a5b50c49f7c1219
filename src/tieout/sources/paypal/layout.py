"""The columns of PayPal's activity download, in English, French, German and Italian."""

from tieout.engines.sql import literal
from tieout.reading.headers import Header, plain_name
from tieout.reading.schema import Column
from tieout.settings import SourceSettings
from tieout.sources.exports.layout import Layout, Leave, Versions, optional
from tieout.sources.exports.row_types import meaning_of
from tieout.sources.intake import Intake
from tieout.sources.paypal.times import with_moments
from tieout.sources.paypal.types import NOTICE, PATTERNS

_COLUMNS = (
    Column("date", "date", "datum data", filled=True),
    Column("type", "text", "typ tipo description beschreibung", filled=True),
    Column("currency", "currency", "devise währung valuta"),
    Column("gross", "amount", "avant_commission brut brutto lordo"),
    Column("fee", "amount", "commission frais gebühr entgelt tariffa"),
    Column("transaction_id", "id", "numéro_de_transaction transaktionscode codice_transazione"),
    optional("time", "text", "heure uhrzeit orario ora"),
    optional("time_zone", "text", "fuseau_horaire zeitzone fuso_orario"),
    optional("name", "text", "nom nome"),
    optional("status", "text", "état etat stato"),
    optional(
        "from_email_address",
        "text",
        "de_l_adresse_email adresse_email_de_l_expéditeur absender_email_adresse indirizzo_email_mittente",
    ),
    optional(
        "to_email_address",
        "text",
        "à_l_adresse_email adresse_email_du_destinataire empfänger_email_adresse indirizzo_email_destinatario",
    ),
    optional(
        "reference_txn_id",
        "id",
        "numéro_de_la_transaction_de_référence zugehöriger_transaktionscode codice_transazione_di_riferimento",
    ),
    optional("country_code", "text", "code_pays ländervorwahl ländercode codice_paese"),
    optional("balance", "amount", "solde guthaben saldo"),
    optional("balance_impact", "text", "impact_sur_le_solde auswirkung_auf_guthaben impatto_sul_saldo"),
    optional("net", "amount", "netto"),
    optional("sales_tax", "amount", "tva taxe_de_vente umsatzsteuer iva imposta_sulle_vendite"),
    optional("invoice_number", "text", "numéro_de_facture rechnungsnummer numero_fattura"),
)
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
    query = f"select *, {meaning} as meaning from {with_moments(rows, intake)}"
    blank = "case when transaction_id is null then 'Transaction ID' when gross is null then 'Gross' "
    blank += "when currency is null then 'Currency' end"
    intake.refuse(
        f"({query}) where not {_IS_MEMO} and {blank} is not null",
        blank,
        lambda column: (f"this row moves the balance, but has no {column}", "Download it again, unedited."),
    )
    return query


def _is_translated(header: Header) -> bool:
    return plain_name(header.name_of("gross")) in ("avantcommission", "brut", "brutto", "lordo")


ACTIVITY = Layout(
    "PayPal activity",
    _COLUMNS,
    id="transaction_id",
    key=_KEY,
    amount="gross",
    leaves=(Leave(_IS_MEMO, "memos, which move no money"),),
    versions=Versions(
        describing=tuple(column.name for column in _COLUMNS if column.name not in _NEVER_CHANGING),
        clash_remedy="Use the downloads unedited.",
    ),
    derive=_derive,
    derived=("meaning",),
    is_day_first=_is_translated,
)
