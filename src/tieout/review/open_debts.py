"""An invoice that a month ends with as open, as its list of debtors has it."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.closing.files import AGED_DEBTORS
from tieout.engines.sql import literal
from tieout.model.relations import AMOUNT
from tieout.review.tables.relations import Relations


class OpenDebt(NamedTuple):
    number: str
    customer: str
    currency: str
    issued: date
    due: date
    total: Decimal
    owed: Decimal  # Negative for a credit note.


def open_debt(relations: Relations, number: str) -> OpenDebt | None:
    cells = f"invoice, customer, currency, invoice_date::date, due_date::date, total::{AMOUNT}, owed::{AMOUNT}"
    rows = f"{relations.file(AGED_DEBTORS)} where invoice = {literal(number)} order by rowid limit 1"
    return next(map(OpenDebt._make, relations.engine.rows(f"select {cells} from {rows}")), None)
