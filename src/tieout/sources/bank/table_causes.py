"""Every reason for which a bank's table is asked about, and not read."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from tieout.errors import Problem


class Cause(StrEnum):
    """The words with which a question opens."""

    # The headers do not say what a column is, and its content does not prove it: table_columns.py
    DATE_COLUMN = "several columns could be the booking date"
    AMOUNT_COLUMN = "several columns could be the amount"
    DEBIT_COLUMN = "nothing shows which column is money out"
    CURRENCY_COLUMN = "its rows name currencies ({}), which may be the account's or those of purchases abroad"
    # A cell has two meanings, and no other cell rules one out: table_values.py, table_owners.py, table_amounts.py
    DATE_ORDER = "{} could be {}"
    DECIMAL_MARK = "{} could be {} or {}"
    STATUS = "the status {} does not say whether the money has moved"
    LACKS_A_DATE = "this row lacks a date that the others have, and may not be booked yet"
    SIDE = "the settings do not say whether {} is money in or money out"
    SYMBOL = "{} could be one of several currencies"
    FEE = "no balance shows whether the amount includes this fee"
    # A row may be no line: table_ends.py, table_rows.py
    SUMS_UP = "this row's amount is what the others add up to, so it may be a balance or a total"
    ODD_ROW = "{} may be a line or a balance"
    # The signs are missing, or something speaks against them: table_signs.py
    NO_SIGNS = "the amounts have no signs, and nothing shows whether they are money in or money out"
    TOO_FEW_BALANCES = "the amounts have no signs, and too few of the balances add up to show which way they went"
    BALANCE_MOVES_BOTH_WAYS = "the amounts have no signs, and the balance both rises and falls"
    BALANCE_AGAINST_SIGNS = "the balance runs against the signs, as on a card whose balance is what is owed"
    NEGATIVE_CREDITS = "credits have a minus sign, and could be money in or out"
    REPAYMENT_GOES_OUT = "this reads like a card's repayment, yet its sign says money out"
    PURCHASE_COMES_IN = "this reads like a purchase, yet its sign says money in"
    MOSTLY_MONEY_IN = (
        "the signs say that most lines are money in, as they do on a card that writes purchases as positive"
    )
    ANOTHERS_SIGNS = "the earlier answer on money in and out, for files with these columns, may be for another account"
    UNLIKE_ITS_SHAPE = "this file does not fit the earlier answer on money in and out, for files with these columns"


ALIKE_IN_ALL_FILES = {Cause.DATE_COLUMN, Cause.DATE_ORDER, Cause.DECIMAL_MARK, Cause.FEE, Cause.TOO_FEW_BALANCES}
"""What a bank does alike in all its files, so that another of the same shape may answer in a person's place."""

Keys = dict[str, Any]
"""Some settings, as TOML has them."""


class Option(NamedTuple):
    meaning: str  # What follows "If".
    keys: Keys


class UnclearError(Exception):
    """The table can be read in several ways."""

    def __init__(self, cause: Cause, problem: Problem, options: Sequence[Option]) -> None:
        self.cause, self.problem, self.options = cause, problem, options
