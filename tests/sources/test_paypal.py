"""PayPal's activity download. All rows are made up."""

import io
import zipfile
from decimal import Decimal
from pathlib import Path

import pytest
from downloads import handed, refused, without

import tieout

HEADER = (
    "Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,From Email Address,To Email Address,Transaction ID,"
    "Reference Txn ID,Sales Tax,Balance,Balance Impact"
)


def activity(*events, header=HEADER):
    """An event is a type, an id and a gross, and perhaps a reference, a fee and a currency. There is one each day."""
    lines, balances = [header], {}
    for day, event in enumerate(events, 13):
        type_, id_, gross, reference, fee, currency = (*event, *("", "0", "EUR")[len(event) - 3 :])
        net = Decimal(gross) + Decimal(fee)
        impact = "Memo" if type_ == "General Authorization" else "Debit" if net < 0 else "Credit"
        balances[currency] = balances.get(currency, 100) + (0 if impact == "Memo" else net)
        emails = "shop@example.com,ann@example.com" if net < 0 else "ann@example.com,shop@example.com"
        lines.append(
            f"{day}/10/2024,23:30:00,PDT,Ann,{type_},Pending,{currency},{gross},{fee},{net},{emails},{id_},"
            f"{reference},{'19' if id_ == 'S1' else ''},{balances[currency]},{impact}"
        )
    return "\n".join(lines) + "\n"


MONTH = activity(
    ("General Authorization", "A1", "119"),
    ("Express Checkout Payment", "S1", "119", "A1", "-3"),
    ("Payment Refund", "R1", "-19", "S1", "0.5"),
    ("Hold on Balance for Dispute Investigation", "H1", "-100", "S1"),
    ("Cancellation of Hold for Dispute Resolution", "H2", "100", "H1"),
    ("Chargeback", "C1", "-100", "H1"),
    ("Chargeback Fee", "F1", "-16", "C1"),
    ("Chargeback Reversal", "C2", "100", "C1"),
    ("Website Payment", "P1", "-40"),
    ("Payment Refund", "P2", "10", "P1"),
    ("Payment Reversal", "P3", "30", "P1"),
    ("Payment Received", "S2", "50", "", "0", "USD"),
    ("General Currency Conversion", "X1", "-50", "", "0", "USD"),
    ("General Currency Conversion", "X2", "45", "X1"),
    ("General Withdrawal", "W1", "-60"),
    ("Reversal of ACH Withdrawal Transaction", "W2", "60", "W1"),
    ("Bank Deposit to PP Account", "T1", "20"),
    ("General Bonus", "U1", "5"),
    ("Payment Refund", "R2", "-7", "OLD"),
)


def test_each_row_has_its_kind_and_revenue_leads_to_its_sale():
    read = handed(MONTH)
    assert read.cash("id kind amount fee") == [
        "S1 payments 119 3", "R1 refunds -19 -0.5", "H1 reserves -100 0", "H2 reserves 100 0",
        "C1 chargebacks -100 0", "F1 fees -16 0", "C2 chargebacks 100 0", "P1 purchases -40 0", "P2 purchases 10 0",
        "P3 purchases 30 0", "S2 payments 50 0", "X1 conversions -50 0", "X2 conversions 45 0", "W1 payouts -60 0",
        "W2 failed_payouts 60 0", "T1 transfers 20 0", "U1 unknown 5 0", "R2 refunds -7 0",
    ]  # fmt: skip
    assert read.revenue("id order_id amount is_reversal tax line") == [
        "S1 S1 119 False 19 3", "R1 S1 -19 False - 4", "C1 S1 -100 False - 7", "C2 S1 100 True - 9",
        "S2 S2 50 False - 13", "R2 OLD -7 False - 20",
    ]  # fmt: skip
    assert read.cash("payout_id", kind="payouts") == read.cash("payout_id", kind="failed_payouts") == ["W1"]
    assert read.cash("date", id="S1") == ["2024-10-14T23:30:00-07:00"]
    assert set(read.rows("sales", "customer_id")) == {"ann@example.com"}
    assert read.rows("left_rows", "line reason") == ["2 memos, which move no money"]


def test_import_gives_the_same_revenue_and_flags_the_unknown_row():
    Path("Download.CSV").write_text(MONTH.replace("USD", "GBP").replace("EUR", "USD").replace("GBP", "USD"))
    result = tieout.import_exports(["Download.CSV"], "books/in")
    assert ["General Bonus" in warning for warning in result.warnings] == [True]
    totals = tieout.reconcile("books")
    assert (totals.gross_revenue, totals.refund_amount, totals.chargeback_amount) == (169, 26, 0)


@pytest.mark.parametrize("step", [1, -1])
def test_the_running_balance_is_a_statement_for_each_currency_in_either_order(step):
    header, *rows = MONTH.splitlines()
    statements = handed("\n".join([header, *rows[::step]])).statements
    found = [(each.currency, each.opening.amount, each.closing.amount, each.lines[0].id) for each in statements]
    assert found == [("EUR", 100, Decimal("244.5"), "S1"), ("USD", 100, 100, "S2")]


def test_overlapping_downloads_in_a_zip_count_each_row_once_whatever_their_zones():
    header, *rows = MONTH.splitlines()
    in_utc = rows[1].replace("14/10/2024,23:30:00,PDT", "15/10/2024,06:30:00,GMT")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("Download-1.CSV", "\n".join([header, *rows[:9]]))
        archive.writestr("Download-2.CSV", "\n".join([header, in_utc, *rows[2:], rows[-1]]))
    read = handed(packed.getvalue(), names=["Download.zip"])
    assert read.cash("id kind date") == handed(MONTH).cash("id kind date")
    assert [(each.file, len(each.lines)) for each in read.statements if each.currency == "EUR"] == [
        ("Download.zip/Download-1.CSV", 8),
        ("Download.zip/Download-2.CSV", 16),
    ]


def test_a_row_that_two_downloads_give_differently_is_refused():
    message = refused(MONTH, MONTH.replace("EUR,119,-3,116", "EUR,118,-3,115"))
    assert "2.csv:3: 'S1' has gross '118.0000' here but '119.0000' at 1.csv:3" in message


def test_a_payment_that_is_taken_back_under_its_own_id_is_no_purchase():
    read = handed(activity(("General Payment", "S9", "30"), ("General Payment", "S9", "-30")))
    assert read.revenue("id order_id kind amount") == ["S9 S9 payments 30", "S9-2 S9 payments -30"]


@pytest.mark.parametrize(
    ("header", "memo", "types"),
    [
        (
            "Date;Heure;Fuseau horaire;Nom;Type;Devise;Avant commission;Commission;Net;Numéro de transaction;"
            "Numéro de la transaction de référence;Solde;Impact sur le solde",
            "Mémo",
            "Paiement Express Checkout|Remboursement de paiement|Rétrofacturation|Suspension de paiement|"
            "Conversion de devise standard|Retrait initié par l'utilisateur|Virement bancaire sur le compte PayPal",
        ),
        (
            "Datum;Uhrzeit;Zeitzone;Name;Typ;Währung;Brutto;Gebühr;Netto;Transaktionscode;"
            "Zugehöriger Transaktionscode;Guthaben;Auswirkung auf Guthaben",
            "Memo",
            "PayPal Express-Zahlung|Rückzahlung|Rückbuchung|Rückbuchung allgemeiner Einbehaltung|"
            "Allgemeine Währungsumrechnung|Allgemeine Abbuchung|Bankgutschrift auf PayPal-Konto",
        ),
        (
            "Data;Orario;Fuso orario;Nome;Tipo;Valuta;Lordo;Tariffa;Netto;Codice transazione;"
            "Codice transazione di riferimento;Saldo;Impatto sul saldo",
            "Promemoria",
            "Pagamento su sito web|Rimborso di pagamento|Chargeback|Storno di blocco conto generico|"
            "Conversione di valuta generica|Prelievo generico|Bonifico bancario sul conto PayPal",
        ),
    ],
)
def test_translated_downloads_need_no_settings(header, memo, types):
    amounts = ["1.200,50", *["-1,50"] * 6]
    rows = [
        f"01/02/2024;10:00:00;Europe/Berlin;Ann;{type_};EUR;{amount};0,00;{amount};T{at};T0;9,00;x"
        for at, (type_, amount) in enumerate(zip(types.split("|"), amounts, strict=True))
    ]
    read = handed("\n".join([header, *rows, rows[0].replace(";x", f";{memo}").replace(";T0;T0", ";M;")]))
    kinds = ["payments", "refunds", "chargebacks", "reserves", "conversions", "payouts", "transfers"]
    assert read.cash("kind") == kinds
    assert read.cash("amount date")[0] == "1200.5 2024-02-01T10:00:00+01:00"


def test_the_setting_types_names_the_kind_of_a_row():
    text = activity(("Allmänt uttag", "W1", "-60"), ("General Bonus", "U1", "5"), ("Betalning", "S2", "8"))
    types = {"Allmänt uttag": "General Withdrawal", "general bonus": "fees", "Betalning": "sale"}
    assert handed(text).cash("kind") == ["unknown"] * 3
    assert handed(text, settings={1: {"types": types}}).cash("kind") == ["payouts", "fees", "payments"]
    assert "the unknown kind 'gift'. Known: sale," in refused(text, settings={1: {"types": {"Betalning": "gift"}}})


def test_an_older_download_has_a_padded_header_and_no_balance_impact():
    text = activity(("General Authorization", "A1", "9"), ("Website Payment", "S2", "9"), header=HEADER)
    lines = [line.rpartition(",")[0] for line in text.splitlines()]
    read = handed("\n".join([lines[0].replace(",", ", "), *lines[1:]]))
    assert read.cash("id") == ["S2"]
    assert "9.00 EUR are pending or denied" in read.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(",S2,", ",,", "1.csv:13: this row moves the balance, but has no Transaction ID"), ("23:30:00", "late", "'late'")],
)
def test_a_damaged_row_is_named(old, new, message):
    assert message in refused(MONTH.replace(old, new))


SHORT = """\
Date,Time,TimeZone,Name,Type,Status,Currency,Amount,Receipt ID,Balance
13/10/2024,10:00:00,BST,Ann,Mobile Payment,Pending,EUR,20.00,,20.00
14/10/2024,10:00:00,BST,Bo,Mobile Payment,Completed,EUR,20.00,,40.00
14/10/2024,10:00:00,BST,Bo,Mobile Payment,Completed,EUR,20.00,,60.00
"""


def test_with_no_ids_overlapping_downloads_count_a_row_once_by_its_content():
    later = SHORT.replace("Pending", "Completed").replace("10:00:00,BST", "09:00:00,GMT")
    later += "15/10/2024,09:00:00,GMT,,General Withdrawal,Completed,EUR,-60.00,,0.00\n"
    read = handed(SHORT, later)
    assert sorted(read.cash("kind amount")) == [*["payments 20"] * 3, "payouts -60"]
    assert set(handed(SHORT).cash("id")) < set(read.cash("id"))
    assert "overlaps cannot be found" in refused(SHORT, MONTH)


def test_sales_whose_fees_no_column_states_are_flagged():
    assert "states no fees" in handed(SHORT.replace("Pending", "Completed")).warnings[0]
    read = handed(without(activity(("Website Payment", "S2", "9", "", "-1")), "Fee", "Status"))
    assert (read.cash("amount fee"), read.warnings) == (["9 1"], [])


def test_with_no_currency_it_is_the_companys_until_the_settings_give_another():
    text = without(SHORT, "Currency")
    assert 'taken to be in EUR. Is it not? In tieout.toml, under [sources."1.csv"]' in handed(text).caveats[0]
    assert set(handed(text, settings={1: {"defaults": {"currency": "GBP"}}}).cash("currency")) == {"GBP"}


def test_with_no_currency_a_symbol_gives_it():
    assert set(handed(without(SHORT, "Currency").replace(",20.00,,", ",£20.00,,")).cash("currency")) == {"GBP"}


def test_a_total_under_one_column_is_no_total_of_the_others():
    assert len(handed(SHORT + "Total,,,,,,,60.00,,\n").cash("id")) == 3
    assert "the Total row says '50.00'" in refused(SHORT + "Total,,,,,,,50.00,,\n")


@pytest.mark.parametrize(("second", "days"), [("1/17/2024", ["01-07", "01-17"]), ("2/7/2024", ["07-01", "07-02"])])
def test_a_translated_download_has_the_day_first_unless_its_dates_show_otherwise(second, days):
    (statement,) = handed(
        "Date;Type;Devise;Brut;Frais;Solde;Numéro de transaction\n"
        f"1/7/2024;Paiement express;EUR;10,00;0,00;10,00;S1\n{second};Paiement express;EUR;5,00;0,00;15,00;S2\n"
    ).statements
    assert [f"{line.day:%m-%d}" for line in statement.lines] == days
