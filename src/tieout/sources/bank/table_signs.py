"""When the signs of a bank's table are asked about. Nothing here changes one: they are taken as written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from statistics import fmean

from tieout.errors import shown
from tieout.money import ZERO
from tieout.reading.headers import cell_at
from tieout.sources.bank.account_names import is_iban, tidy_name
from tieout.sources.bank.statements import UNNAMED
from tieout.sources.bank.table_amounts import Signs
from tieout.sources.bank.table_balances import PROVING_SHARE, AccountLines, share_that_follows
from tieout.sources.bank.table_causes import Cause, Option
from tieout.sources.bank.table_cells import dates_in, is_figure
from tieout.sources.bank.table_file import MONEY, LineRow, Table
from tieout.sources.bank.table_words import (
    CARD_CHARGE,
    CARD_IN_A_TITLE,
    CARD_REPAYMENT,
    GOING_BACK,
    OF_A_CARD,
    PURCHASE,
    RECEIVING,
    SPENDING,
    plain,
)

_CLEARLY = 0.25  # As when one line in four has a telling word.
_MOST_MARKS = 6
_MASK = re.compile("[*•]|XXX", re.IGNORECASE)


@dataclass
class SignCheck:
    table: Table
    rows: Sequence[LineRow]
    amounts: Sequence[Decimal]
    signs: Signs
    accounts: Sequence[AccountLines]

    def ask_if_unclear(self) -> None:
        if any(self.amounts) and (cause := self._cause()):
            telling = {Cause.REPAYMENT_GOES_OUT: self._repayments, Cause.PURCHASE_COMES_IN: self._purchases(1)}
            line = telling.get(cause, [self.rows[0].line])[0]
            roles = {Cause.BALANCE_AGAINST_SIGNS: "balance", Cause.NEGATIVE_CREDITS: "credit"}
            account = self.table.account or (UNNAMED if self.table.may_have_anothers_signs else "")
            scope = {"for_account": account} if account else {}
            options = [Option(meaning, scope | keys) for meaning, keys in self._options(cause)]
            raise self.table.unclear(cause, line, options, role=roles.get(cause, "amount"))

    def _cause(self) -> Cause | None:
        """Why to ask, or None to read. The first rule that fits decides."""
        table, is_proved = self.table, self._is_proved
        if self.signs is Signs.NOTHING and self._balance_moves_both_ways():
            return Cause.BALANCE_MOVES_BOTH_WAYS
        if table.settings.positive or table.settings.balance:
            return Cause.UNLIKE_ITS_SHAPE if self._is_unlike_its_shape() else None
        if table.may_have_anothers_signs:
            return Cause.ANOTHERS_SIGNS
        if self._balance_runs_against_signs:
            return Cause.BALANCE_AGAINST_SIGNS
        if self.signs is Signs.SIDE and ("amount" in table.roles or self._has_named_money):
            return None  # Marks or headers say which way each line went.
        if self.signs is Signs.CONTRARY and not is_proved:
            return Cause.NEGATIVE_CREDITS
        if self._repayments:
            return Cause.REPAYMENT_GOES_OUT
        if self.signs is Signs.NOTHING and "balance" not in table.roles and not is_proved:
            return Cause.NO_SIGNS
        if self.signs is Signs.NOTHING and not is_proved:
            return None if self._agreement >= _CLEARLY or self._starts_from_zero() else Cause.TOO_FEW_BALANCES
        if len(self._purchases(1)) > (self._count(1) / 2 if is_proved else 0):  # What is owed follows purchases too.
            return Cause.PURCHASE_COMES_IN
        return Cause.MOSTLY_MONEY_IN if self._may_be_a_cards() else None

    # What the balances show.

    @property
    def _is_proved(self) -> bool:
        return self._share_if_held > PROVING_SHARE

    @property
    def _share_if_held(self) -> float:
        return share_that_follows(self.accounts)

    @cached_property
    def _share_if_owed(self) -> float:
        return share_that_follows([account.owed() for account in self.accounts])

    @property
    def _balance_runs_against_signs(self) -> bool:
        return self._share_if_held < 1 and self._share_if_owed > max(self._share_if_held, PROVING_SHARE)

    def _balance_moves_both_ways(self) -> bool:
        both_ways = share_that_follows([account.signed_by_balance() for account in self.accounts])
        return both_ways > max(self._share_if_held, self._share_if_owed, PROVING_SHARE)

    def _starts_from_zero(self) -> bool:
        return all(line.amount == line.balance for account in self.accounts for line in account.booked[:1])

    # What the words show.

    def _texts(self, sign: int) -> dict[int, str]:
        """By line, the text of those that are money in (1) or money out (-1)."""
        rows = (row for row, amount in zip(self.rows, self.amounts, strict=True) if amount * sign > 0)
        return {row.line: " ".join(row.cells).lower().replace("_", " ") for row in rows}

    def _count(self, sign: int) -> int:
        return sum(amount * sign > 0 for amount in self.amounts)

    @cached_property
    def _repayments(self) -> list[int]:
        """The lines that read like a card's repayment, and yet are money out."""
        return [line for line, text in self._texts(-1).items() if CARD_REPAYMENT.search(text)]

    @cached_property
    def _spent(self) -> set[int]:
        """The lines that are money out, and no refund."""
        return {line for line, text in self._texts(-1).items() if not GOING_BACK.search(text)}

    def _purchases(self, sign: int) -> list[int]:
        texts = self._texts(sign).items()
        return [line for line, text in texts if PURCHASE.search(text) and not GOING_BACK.search(text)]

    def _leanings(self, sign: int) -> list[int]:
        return list(map(_leaning, self._texts(sign).values())) or [0]

    @cached_property
    def _agreement(self) -> float:
        """How much more the lines that are money in read like receipts than those that are money out."""
        return fmean(self._leanings(1)) - fmean(self._leanings(-1))

    def _may_be_a_cards(self) -> bool:
        """Refunds apart, most of a card's lines are purchases. Its balance follows them too, if it is what is owed."""
        titles = "".join(cell for _, cells in self.table.titles() for cell in cells)
        names_a_card = self.table.header.has(OF_A_CARD) or bool(CARD_IN_A_TITLE.search(plain(titles)))
        received = sum(not CARD_REPAYMENT.search(text) for text in self._texts(1).values())
        if received + names_a_card <= len(self._spent) or self._has_bank_accounts():
            return False
        has_its_charges = any(map(CARD_CHARGE.search, self._texts(1).values()))
        is_like_one = names_a_card or has_its_charges or self._only_pays_off() or self._money_in_stands_first()
        return (is_like_one or not self._is_proved) and self._agreement < _CLEARLY

    def _has_bank_accounts(self) -> bool:
        """Whether it has an IBAN, or other parties' accounts. Such a column may hold only the last digits of cards."""
        of_parties = {self.table.cell(row.cells, "party_account") for row in self.rows}
        in_full = [number for number in of_parties if sum(map(str.isdigit, number)) > 6 and not _MASK.search(number)]
        return len(in_full) > 1 or any(is_iban(tidy_name(number)) for number in [self.table.account, *in_full])

    def _only_pays_off(self) -> bool:
        """Whether all that goes out, refunds apart, is an earlier balance, as when a card's bill is paid."""
        for account in self.accounts:
            balances = {line.balance - line.amount for line in account.booked[:1] if line.balance is not None}
            for line in account.booked:
                if line.line in self._spent and -line.amount not in balances:
                    return False
                balances.add(line.balance or ZERO)
        return bool(self._spent)

    def _is_unlike_its_shape(self) -> bool:
        """An answer for a shape may meet another account's file of the same shape. One that names the file holds."""
        if self.table.has_signs_by_name:
            return False
        if self._balance_runs_against_signs or self._repayments:
            return True
        if self.table.settings.positive != "money out":
            return not self._is_proved and len(self._purchases(1)) > len(self._purchases(-1))
        # A bank may well receive rent or fees, and have more receipts than payments. A card does not.
        return self._count(1) > max(self._count(-1), 1) or min(self._leanings(1)) < 0 or self._agreement <= -_CLEARLY

    # What the columns show.

    @property
    def _has_named_money(self) -> bool:
        return not self.table.named_roles.keys().isdisjoint(MONEY)

    def _unnamed_pair(self) -> tuple[int, int] | None:
        """Where money out and money in stand, if no header names them. One of them may be empty this month."""
        roles, width = self.table.roles, len(self.table.header.names)
        if self._has_named_money:
            return None
        if "debit" in roles:
            return roles["debit"][0], roles["credit"][0]
        amount = roles["amount"][0]
        beside = [at for at in (amount + 1, amount - 1) if 0 <= at < width and self.signs is Signs.NOTHING]
        return next(((at, amount) for at in beside if not any(cell_at(row.cells, at) for row in self.rows)), None)

    def _money_in_stands_first(self) -> bool:
        """Of two columns with no header, a bank has money out in the first."""
        pair = self._unnamed_pair()
        return bool(pair and pair[1] < pair[0])

    # What a person can choose from.

    def _options(self, cause: Cause) -> list[Option]:
        if cause is Cause.BALANCE_MOVES_BOTH_WAYS:
            return self._options_by_marks() + [
                Option(f"the balance is what is {balance}", {"positive": "as the balance moves", "balance": balance})
                for balance in ("held", "owed")
            ]
        by_marks = self._options_by_marks() if cause in (Cause.NO_SIGNS, Cause.TOO_FEW_BALANCES) else []
        return by_marks + self._with_balances(self._both_ways())

    def _both_ways(self) -> list[Option]:
        """The amounts as they are written, and turned round."""
        table, pair = self.table, self._unnamed_pair() if self.signs is Signs.NOTHING else None
        if self.signs is Signs.SIDE and "debit" in table.roles:
            pair = table.roles["debit"][0], table.roles["credit"][0]
        if self.signs is Signs.CONTRARY:
            opposites = {"money out": "money in", "money in": "money out"}
            return [Option(f"a credit with a minus is {way}", {"positive": other}) for way, other in opposites.items()]
        if not pair:
            ways = ["money in"] if self.signs is Signs.SIDE else ["money in", "money out"]
            return [Option(f"a positive amount is {way}", {"positive": way}) for way in ways]
        names = [table.name_at(position) for position in pair]
        return [
            Option(
                f"column {debit!r} is money out and column {credit!r} is money in",
                {"columns": {"debit": debit, "credit": credit}, "positive": "money in"},
            )
            for debit, credit in (names, names[::-1])
        ]

    def _with_balances(self, both_ways: list[Option]) -> list[Option]:
        """Each way with the meaning of the balance that then follows."""
        if not ("balance" in self.table.roles or any(account.opening or account.closing for account in self.accounts)):
            return both_ways
        given = self.table.settings
        is_opposed = self._balance_runs_against_signs ^ (given.positive == "money out") ^ (given.balance == "owed")
        balances = ("owed", "held") if is_opposed else ("held", "owed")
        return [
            Option(f"{meaning}, and the balance is what is {balance}", keys | {"balance": balance})
            for (meaning, keys), balance in zip(both_ways, balances, strict=False)
        ]

    def _options_by_marks(self) -> list[Option]:
        """A column with two words, or with a few of which some speak of spending, may say which way each line went."""
        table, options = self.table, []
        taken = {at for role, found in table.roles.items() if role not in ("type", "words", "remarks") for at in found}
        for position in table.roles.get("side") or sorted(set(range(len(table.header.names))) - taken):
            marks = sorted({cell_at(row.cells, position) for row in self.rows})
            if len(marks) > _MOST_MARKS or any(is_figure(mark) or dates_in(mark) for mark in marks if len(mark) > 1):
                continue
            spending = [mark for mark in marks if _leaning(mark.lower()) < 0]
            choices = [spending] if 0 < len(spending) < len(marks) else []
            if len(marks) == 2 < len(self.rows) or "side" in table.roles:
                choices += [[mark] for mark in marks if [mark] != spending]
            name = table.name_at(position)
            for out in choices:
                meaning = f"only {' or '.join(map(shown, out))} in column {name!r} is money out"
                others = [mark for mark in marks if mark not in out]
                options.append(Option(meaning, {"columns": {"side": name}, "money_out": out, "money_in": others}))
        return options[:_MOST_MARKS]


def _leaning(text: str) -> int:
    """1 if its words suggest a receipt, and -1 if they suggest spending."""
    if GOING_BACK.search(text):
        return 0
    return bool(RECEIVING.search(text)) - bool(SPENDING.search(text) or PURCHASE.search(text))
