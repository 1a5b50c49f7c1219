"""Both sides of the proofs, on made-up businesses: honest files always tie, and each fault is found and named."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from business import IBAN, MONTH_ENDS, Business
from closes import exceptions, outcomes, payouts

import tieout

FEBRUARY = date(2025, 2, 1), date(2025, 2, 28)


def in_february(rows, chance, **having):
    """The position of a row that is well inside the month."""
    fitting = [at for at, row in enumerate(rows) if date(2025, 2, 5) <= row.day <= date(2025, 2, 18)]
    return chance.choice([at for at in fitting if all(getattr(rows[at], name) == it for name, it in having.items())])


def close_february():
    return tieout.close("books", period="2025-02")


@pytest.mark.parametrize("seed", range(6))
def test_honest_files_tie_in_any_order_overlap_and_format(seed):
    business = Business(seed)
    business.save("books")
    month = 1 + seed % 3
    first, last = date(2025, month, 1), MONTH_ENDS[month]
    result = tieout.close("books", period=f"2025-{month:02}")

    assert exceptions(result) == []
    assert {name for name, outcome in outcomes(result).items() if outcome != "ties"} == {"Payout paypal"}
    assert (result.revenue.net, result.revenue.fees) == (business.revenue(first, last), business.fees(first, last))
    closing = {each.account: each.closing for each in result.accounts}
    assert closing[IBAN] == 1000 + sum(line.amount for line in business.bank if line.day <= last)
    assert closing["stripe"] == business.stated[last]
    sent = [row for row in (*business.stripe, *business.paypal) if row.category == "payout" and row.day <= last]
    assert result.in_transit == sum(-row.gross for row in sent if business.arrivals[row.payout].day > last)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_deleted_or_altered_row_of_stripe_is_found_in_its_payout(seed, is_deleted):
    business = Business(10 + seed)
    row = business.stripe.pop(in_february(business.stripe, business.chance, category="charge"))
    if not is_deleted:
        business.stripe.append(replace(row, gross=row.gross - Decimal("0.01")))
    business.save("books")
    result = close_february()

    difference = str(row.net if is_deleted else Decimal("0.01"))
    (in_payout,), (in_balance,) = exceptions(result, "payout_differs"), exceptions(result, "balance_differs")
    assert (in_payout["amount"], in_balance["amount"]) == (difference, difference)
    assert row.payout in in_payout["what"]
    assert outcomes(result)["Payout stripe"] == outcomes(result)["Balance stripe EUR"] == "differs"


@pytest.mark.parametrize("seed", range(2))
def test_a_deleted_row_of_paypal_is_found_at_the_next_line(seed):
    business = Business(20 + seed)
    at = in_february(business.paypal, business.chance, category="charge")
    lost = business.paypal.pop(at)
    business.save("books")

    (found,) = exceptions(close_february(), "balance_differs")
    assert Decimal(found["amount"]) == lost.net
    file, line = found["at"].split(":")
    export = Path("books", "sources", file).read_text().splitlines()
    assert business.paypal[at].id in export[int(line) - 1]


@pytest.mark.parametrize("ending", ["xml", "sta", "csv", "ofx"])
def test_an_altered_bank_line_is_found_in_its_statement(ending):
    business = Business(len(ending) + ord(ending[0]))
    path = business.save("books", overlaps=False, formats=[ending, "xml"] if ending == "ofx" else [ending])[FEBRUARY]
    amount = f"{business.bank[in_february(business.bank, business.chance, text='Payout')].amount}"
    written = amount.replace(".", ",") if path.suffix == ".sta" else amount
    path.write_text(path.read_text().replace(written, f"9{written}", 1))
    result = close_february()

    assert outcomes(result)[f"Balance {IBAN} EUR"] == "differs"
    assert any(row["at"].startswith(path.name) for row in exceptions(result, "balance_differs"))


@pytest.mark.parametrize("seed", range(2))
def test_a_lost_statement_is_found_and_its_payouts_are_not_called_missing(seed):
    business = Business(30 + seed)
    business.save("books", overlaps=False, formats=["xml", "sta", "csv"])[FEBRUARY].unlink()
    result = close_february()

    (found,) = exceptions(result, "balance_differs")
    assert Decimal(found["amount"]) == sum(line.amount for line in business.bank if line.day.month == 2)
    assert "2025-02-01 to 2025-03-01" in found["action"]
    assert "missing" not in {row["status"] for row in payouts(result).values()}


@pytest.mark.parametrize("seed", range(3))
def test_a_payout_that_never_arrives_is_named(seed):
    business = Business(40 + seed)
    rows = business.paypal if seed % 2 else business.stripe
    lost = rows[in_february(rows, business.chance, category="payout")]
    business.bank.remove(business.arrivals[lost.payout])
    business.save("books")
    result = close_february()

    (found,) = exceptions(result)
    assert (found["kind"], Decimal(found["amount"])) == ("payout_missing", -lost.gross)
    assert [id_ for id_, row in payouts(result).items() if row["status"] == "missing"] == [lost.payout]
