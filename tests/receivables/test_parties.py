"""One identity for a customer."""

import pytest
from receivables.made_up import invoice, receipt

from tieout.matching.decisions import ReceiptDecisions
from tieout.matching.parties import OwnCustomer, name_key
from tieout.matching.sales_ledger import build_sales_ledger


def customers(*names, same=None, own=()):
    """The id and the name of the customer of an invoice to each name, the last being the latest."""
    invoices = [invoice(number, 100, name, on=number) for number, name in enumerate(names)]
    decisions = ReceiptDecisions(same_customer=same or {})
    sales = build_sales_ledger(invoices, [], None, decisions, [OwnCustomer(*row) for row in own])
    return [(sales.customer_id(billed), sales.customer_name(billed)) for billed in invoices]


@pytest.mark.parametrize("name", ["Alder & Ash Limited", "ALDER AND ASH LTD.", "Alder&Ash,  Ltd", "Alder & Ash L.T.D."])
def test_spellings_of_one_name_have_one_key(name):
    assert name_key(name) == name_key("Alder & Ash Ltd")


def test_another_ending_or_another_word_is_another_customer():
    names = "Alder Ltd", "Alder LLC", "Alder Holdings Ltd", "Alder UK Ltd", "Alder", "-", "?"
    assert customers(*names) == [(name, name) for name in names]


def test_a_customer_is_called_as_its_latest_invoice_or_a_decision_has_it():
    names = "Alder Ltd", "Alder Limited"
    assert customers(*names) == [("Alder Limited", "Alder Limited")] * 2
    assert customers(*names, same={"Alder Limited": "Alder Ltd"}) == [("Alder Ltd", "Alder Ltd")] * 2
    assert customers(*names, same={"Alder Ltd": "Birch"}) == [("Birch", "Birch")] * 2
    assert len(set(customers("Alder", "Birch", same={"Alder": "Birch", "Birch": "Alder"}))) == 1


def test_our_own_table_gives_the_id_and_its_aliases_are_one_customer():
    own = [("C1", "C1", "ALDER LIMITED"), ("C2", "C1", "Alder Retail"), ("C3", "C2", "Alder Ltd")]
    assert customers("Alder Retail", "Alder Ltd", own=own) == [("C1", "Alder Ltd")] * 2
    assert customers("Ash", same={"Ash": "C2"}, own=own) == [("C1", "ALDER LIMITED")]


def test_a_name_that_two_customers_share_is_neithers_until_a_person_decides():
    own = [("C1", None, "Alder Ltd"), ("C2", None, "Alder Limited")]
    assert customers("Alder Ltd", own=own) == [("Alder Ltd", "Alder Ltd")]
    assert customers("Alder Ltd", same={"C1": "C2"}, own=own) == [("C2", "Alder Ltd")]
    assert customers("Alder Ltd", same={"Alder Ltd": "C1"}, own=own)[0][0] == "C1"


def test_a_payer_is_known_by_the_name_of_an_alias():
    own = [OwnCustomer("C1", None, "Alder Ltd"), OwnCustomer("C2", "C1", "Northstar Holdings")]
    sales = build_sales_ledger([invoice(1, 100, "Alder Ltd")], [receipt(100, "NORTHSTAR HOLDINGS")], own_customers=own)
    assert [allocation.rule for allocation in sales.allocations] == ["payer and amount"]
