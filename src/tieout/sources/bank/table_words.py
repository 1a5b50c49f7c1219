"""What banks call the columns and the rows of their tables. Words are compared without case, accents or spacing."""

import re
import unicodedata
from functools import lru_cache

# Of several columns that could be one of ours, the one that is named first here wins.
ENGLISH = {
    "date": """booking_date date_booked booked book_date posting_date post_date posted_date date_posted posted
        entry_date completed_date date_completed settlement_date processed_date date transaction_date
        trans_date txn_date tran_date date_time operation_date effective_date value_date""",
    "amount": "amount transaction_amount amt total_amount value",
    "debit": """debit debits debit_amount amount_debit paid_out money_out withdrawal withdrawals withdrawal_amount
        withdrawal_amt out outflow spent payments dr""",
    "credit": """credit credits credit_amount amount_credit paid_in money_in deposit deposits deposit_amount deposit_amt
        in inflow received receipts lodgements cr""",
    "side": """d_c c_d dr_cr cr_dr debit_credit credit_debit debit_or_credit credit_or_debit credit_debit_indicator
        debit_credit_indicator""",
    "balance": """balance running_balance running_bal account_balance ledger_balance closing_balance balance_after
        book_balance current_balance""",
    "currency": "account_currency payment_currency billing_currency currency ccy currency_code",
    "account": "own_account account_iban",
    "some_account": "account_number account_no account bank_account iban",
    "sort_code": "sort_code",
    "party": """counterparty counterparty_name partner_name payee_payer payer_payee name payee merchant merchant_name
        other_party""",
    "payer": "payer payer_name sender sender_name",
    "payee": "payee_name beneficiary beneficiary_name recipient",
    "party_account": "counterparty_account counterparty_iban partner_iban",
    "text": """description transaction_description details transaction_details narrative narration particulars memo
        text transaction remarks transaction_remarks purpose description_1 description_2 narrative_1 narrative_2""",
    "reference": """reference payment_reference ref reference_number customer_reference transaction_reference
        check_number cheque_number check_or_slip""",
    "type": "type transaction_type subcategory",
    "status": "status",
    "id": "transaction_id",
}
# German, French, Dutch and Spanish, all of which put the day before the month.
CONTINENTAL = {
    "date": """buchungstag buchungsdatum buchung date_de_comptabilisation date_comptable date_opération date_d_opération
        date_de_l_opération date_op boekingsdatum boekdatum transactiedatum fecha_contable f_contable
        fecha_operación fecha_de_operación fecha_de_la_operación f_operación f_operativa datum fecha valutadatum
        wertstellung valuta_datum date_de_valeur date_valeur rentedatum fecha_valor f_valor""",
    "amount": """betrag umsatz buchungsbetrag montant montant_opération montant_de_l_opération bedrag transactiebedrag
        importe monto cantidad""",
    "debit": "soll belastung lastschrift ausgang ausgaben af debet bedrag_af cargo cargos debe débito débitos retiros",
    "credit": "haben gutschrift eingang einnahmen bij bedrag_bij abono abonos haber crédito créditos depósitos",
    "side": """s_h soll_haben soll_haben_kennzeichen debit_kredit af_bij bij_af debet_credit credit_debet sens d_h
        debe_haber""",
    "balance": """saldo saldo_nach_buchung kontostand solde solde_comptable saldo_na_mutatie saldo_na_trn
        saldo_na_boeking eindsaldo saldo_contable disponible saldo_disponible""",
    "currency": "währung waehrung whg devise monnaie munt muntsoort valutacode divisa moneda",
    "account": """iban_auftragskonto auftragskonto iban_auftraggeberkonto auftraggeberkonto iban_kontoinhaber
        iban_bban rekening rekeningnummer""",
    "some_account": """kontonummer konto kontonummer_iban iban_kontonummer compte numéro_de_compte cuenta
        número_de_cuenta""",
    "party": """name_zahlungsbeteiligter beguenstigter_zahlungspflichtiger begünstigter_zahlungspflichtiger
        auftraggeber_empfänger empfänger_auftraggeber auftraggeber_begünstigter begünstigter_auftraggeber
        empfänger_zahlungspflichtiger nom_de_la_contrepartie contrepartie tiers naam_tegenpartij naam_omschrijving
        tegenrekeninghouder tegenpartij naam beneficiario_ordenante""",
    "payer": "zahlungspflichtige_r zahlungspflichtiger auftraggeber ordenante",
    "payee": "zahlungsempfänger_in zahlungsempfänger empfänger begünstigter bénéficiaire beneficiario",
    "party_account": "iban_zahlungsbeteiligter tegenrekening tegenrekening_iban_bban tegenrekeningnummer",
    "text": """verwendungszweck vorgang_verwendungszweck buchungstext beschreibung avisierungstext libellé
        libellé_opération libellé_de_l_opération libellé_simplifié détail_de_l_écriture nature_de_l_opération intitulé
        informations_complémentaires communication label omschrijving omschrijving_1 omschrijving_2 omschrijving_3
        mededelingen mededeling concepto descripción movimiento detalle observaciones más_datos""",
    "reference": "referenz kundenreferenz kundenreferenz_end_to_end référence betalingskenmerk referentie referencia",
    "type": "umsatzart umsatztyp vorgang type_opération mutatiesoort tipo",
    "status": "statut estado",
}
# Other languages of Europe, none of which puts the month first. Their text is found by its content.
OTHER_LANGUAGES = {
    "date": """data_contabile data_operazione data_lançamento data_mov bokföringsdag bokföringsdatum bokningsdag bokført
        bokført_dato bogført dato kirjauspäivä data_księgowania data_operacji datum_zaúčtování data
        reskontradatum transaktionsdatum könyvelés_dátuma data_tranzacției işlem_tarihi tarih дата_операции
        дата_операції дата ημερομηνία""",
    "amount": """importo montante valor belopp beløp beløb määrä summa kwota kwota_operacji částka összeg tutar сумма
        сума""",
    "debit": """uscite addebiti dare uttag ut ut_fra_konto ut_av_konto hævet obciążenia saídas terhelés borç расход
        дебет χρέωση""",
    "credit": """entrate accrediti avere insättning inn inn_på_konto indsat uznania entradas jóváírás alacak приход
        кредит πίστωση""",
    "balance": "bokfört_saldo saldo_po_operacji saldo_po_transakcji zůstatek egyenleg bakiye остаток залишок υπόλοιπο",
}

# Headers that show a table to be something else: a processor's or a shop's export, invoices, or a journal.
OF_OTHER_TABLES = re.compile(
    "gross|brutto|lordo|avantcommission|balanceimpact|payout(id|status|date)|journal(no|number|id)?|duedate|openbalance"
    "|invoice(no|nr|num|number|date|id)?|rechnungs(nummer|nr|datum)|factuur(nummer|datum)|(refund|chargeback|order)id"
)
# And parts of headers that speak against a table which only its content speaks for.
OF_A_BUSINESS = re.compile("^net|^tax|^vat|^order|^rate$|invoice|customer(id|name)?$|paymentid|quantity|qty|price|^sku")
OF_AN_AMOUNT = re.compile("amount|betrag|montant|bedrag|import[eo]")
OF_A_FEE = re.compile("fees?(amount)?$|^charges$|commission|gebuhr|entgelt|frais|kosten$|comision|avgift|gebyr|poplat")
OF_BOOKING = re.compile("book|post(ed|ing)|complet|buch|abschluss|boek|verrek|bokf|bogf|conta|compta|regist")
OF_A_RATE = re.compile("(exchange|fx|conversion|^)rate$|kurs$|koers$|^taux|^cours$|cambio$")
OF_A_CARD = re.compile("card(member|holder|no|number|used)|^card$|purchasedby|karte|carte")
CARD_IN_A_TITLE = re.compile("creditcard|kreditkart|(carte|tarjeta|cartao)decredit|cartadicredito|mastercard")
# Of a purchase's own amount and currency, which are not the account's.
FOREIGN = re.compile("orig|local|foreign|intl|exchange|instructed|fremd|urspr|oorspr|compensation|^fee")

# Marks for money out and money in.
OUT = {"d", "dr", "db", "dbit", "debit", "debet", "debito", "s", "soll", "af", "debe", "cargo", "out", "ausgang", "od"}
OUT |= {"withdrawal", "outflow", "belastung", "saida", "salida", "egreso", "uscita", "-"}
IN = {"c", "cr", "crdt", "credit", "credito", "h", "haben", "bij", "haber", "abono", "in", "eingang", "deposit", "+"}
IN |= {"k", "kredit", "inflow", "gutschrift", "entrada", "ingreso", "entrata"}

# What a line's own words suggest. They never give it a sign, and only decide whether to ask.
SPENDING = re.compile(r"\b(fees?|charges?|rent|wages|payroll|withdrawal|atm|standing order|miete|loyer)\b")
RECEIVING = re.compile(r"\b(deposit|credit|inv|invoice|salary|payout|stripe|bgc|gutschrift|abono|transfer from)\b")
PURCHASE = re.compile(r"\b(purchases?(?! (order|price|inv))|achat|compra|acquisto|aankoop|einkauf|kartenzahlung)\b")
GOING_BACK = re.compile("refund|revers|return|rebate|adjust|storno|erstatt|rembours|reembols|devoluc|rimbors|terugbet")
CARD_CHARGE = re.compile(
    r"(interest|finance) charge|cash advance|(annual|foreign transaction) fee|\b(sq|tst|uber) ?\*|amzn mktp"
)
CARD_REPAYMENT = re.compile(
    r"payment\W+(received|thank)|thank you\W+payment|paiement\W+merci|directpay|autopay pymt|pag(o|amento) rec[ei]bido"
    r"|zahlung erhalten|dank\w* (voor uw betaling|für ihre zahlung)"
)

BOOKED = re.compile(
    "booked|posted|completed?|cleared|settled|sent|executed|processed|success(ful)?|reconciled|paid|(umsatz)?gebucht"
    "|comptabilisee?|executee?|termine|abgeschlossen|geaccepteerd|voltooid|completado|eseguito|contabilizzato|utfort"
)
UNBOOKED = re.compile(
    "pending|processing|scheduled|reverted|declined|failed|rejected|cancell?ed|offen|(umsatz)?vorgemerkt|enattente"
    "|ausstehend|encours|refusee?|annulee?|inbehandeling|gereserveerd|pendiente|retenido|rechazad[oa]|reserverat"
    "|reservert|prenotat[ao]"
)

_AS_AT = "(?:as(?:of|at)|at|on|vom|am|per|zum|au|al?|op)?"
_OF_THE_PERIOD = "(?:(?:of|ofthe|de|dela|du)(?:periode?|month|mois))?"
_OPENING = (
    "(?:opening|beginning|starting|start|previous|initial)(?:ledger)?balance|(?:balance)?broughtforward"
    "|balance(?:bf|bfwd|forward)|anfangs(?:saldo|bestand)|(?:alter|letzter)(?:kontostand|saldo)|saldovortrag"
    "|eroffnungssaldo|soldeinitial|anciensolde|soldeprecedent|beginsaldo|vorigsaldo"
    f"|(?:balance|solde)(?:at|atthe|de|en|au)(?:start|beginning|debut){_OF_THE_PERIOD}"
    "|saldo(?:inicial|anterior|iniziale|poczatkowe)|ingaendesaldo|algsaldo|likutispradziai|sakumaatlikums"
)
_CLOSING = (
    "(?:closing|ending|end|final|new)(?:ledger)?balance|(?:balance)?carriedforward|balance(?:cf|cfwd)"
    "|end(?:saldo|bestand)|neuer(?:kontostand|saldo)|schlusssaldo|soldefinal|nouveausolde"
    f"|(?:balance|solde)(?:at|atthe|de|en)(?:end|close|fin){_OF_THE_PERIOD}"
    "|eindsaldo|nieuwsaldo|saldofinale?|saldokoncowe|utgaendesaldo|loppsaldo|likutispabaigai|beiguatlikums"
)
_OF_A_DAY = (
    "(?:daily|endofday)(?:ledger)?balance|tages(?:end)?saldo|soldedujour|dagsaldo|saldogiornaliero"
    "|saldo(?:total)?(?:disponivel)?(?:do|del)?dia|kontostand"
)
OF_THE_BOOKS = re.compile("(?<=saldo)contab(?:ile|le|il)|(?<=solde)comptable")  # It adds nothing to a label.
BALANCE_LABEL = re.compile(
    f"(?:(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})|(?P<other>{_OF_A_DAY}|balance|saldo|solde)){_AS_AT}"
)
PERIOD_LABEL = re.compile("to|until|enddate|bis|tot|hasta|(?:statement)?period[eo]?|zeitraum")
ANY_BALANCE = re.compile("balance|saldo|solde|kontostand|bestand|forward|likutis|atlikums")
OF_NO_LINE = re.compile(
    "balance|saldo|solde|kontostand|(brought|carried)forward|(credit|overdraft)limit|availablefunds|disponibilita"
    "|egyenleg|bakiye|zustatek|остаток|залишок"
)
TURNOVER = {"Turnover", "Käive", "Apyvarta", "Apgrozījums"}  # Totals that Baltic banks give a date, as if lines.
TOTAL_LABEL = re.compile("(?:sub|grand)?(?:total|totaal|totaux|summe|gesamt).*|sum|suma")
ACCOUNT_LABEL = re.compile(
    "account(?:number|no)?|konto(?:nummer|nr)?|(?:numerode|nde)?(?:compte|cuenta)|rekening(?:nummer)?|iban"
)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))
