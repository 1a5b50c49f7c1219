"""Which way each line of a bank's table went. Signs and balances are taken as written, or else a person is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from statistics import fmean

from tieout.errors import Problem, shown
from tieout.model.statements import Balance, StatementLine
from tieout.money import ZERO, total
from tieout.sources.bank.table_balances import as_booked, share_in_order, signed_by_balance
from tieout.sources.bank.table_cells import NO_FIGURE, figure_in, side_of
from tieout.sources.bank.table_file import MONEY, InDoubtError, Option, Table
from tieout.sources.bank.table_header import named_roles
from tieout.sources.bank.table_rows import Row
from tieout.sources.bank.table_values import Figures
from tieout.sources.bank.table_words import CARD_REPAYMENT, GOING_BACK, OF_A_CARD, RECEIVING, SPENDING, plain

_MOST = 0.5  # With more balances following than this, the others are faults for the proof to show.
_ENOUGH_LINES = 1000  # To judge by their words.
_CLEARLY = 0.25


class _Signs(Enum):
    """What gives each amount its direction."""

    SAID = auto()  # Its column, or a mark beside it.
    MINUS = auto()  # Its sign alone.
    CONTRARY = auto()  # A sign and a column or mark, which disagree.
    NOTHING = auto()


@dataclass(frozen=True)
class Account:
    """The lines of one account and currency in the file's order, with the balances that are stated around them."""

    lines: Sequence[StatementLine]
    opening: Balance | None
    closing: Balance | None

    @cached_property
    def booked(self) -> Sequence[StatementLine]:
        return as_booked(self.lines)

    @cached_property
    def share_that_follows(self) -> float:
        first, last = (
            [StatementLine("", end.day, ZERO, end.line, end.amount)] if end else []
            for end in (self.opening, self.closing)
        )
        return share_in_order([*first, *self.booked, *last])

    def with_amounts(self, amount_of: Callable[[StatementLine], Decimal]) -> "Account":
        return replace(self, lines=[line._replace(amount=amount_of(line)) for line in self.lines])

    def owed(self) -> "Account":
        opening, closing = (end and end._replace(amount=-end.amount) for end in (self.opening, self.closing))
        return Account([line._replace(balance=line.balance and -line.balance) for line in self.lines], opening, closing)

    def signed_by_balance(self) -> "Account":
        return replace(self, lines=signed_by_balance(self.lines, self.opening and self.opening.amount))


class Direction:
    def __init__(self, table: Table, rows: Sequence[Row], figures: Figures) -> None:
        self._table, self._rows, self._figures, self._given = table, rows, figures, table.settings
        self.amounts, self._signs = self._of_two_columns() if "debit" in table.roles else self._of_one_column()
        """Each row's amount, as its own cells and the settings give it."""

    def _read(self, role: str) -> list[Decimal]:
        cells = [(self._table.cell(row.cells, role), row.line) for row in self._rows]
        return [ZERO if cell in NO_FIGURE else self._figures.read(cell, line, role) for cell, line in cells]

    def _of_two_columns(self) -> tuple[list[Decimal], _Signs]:
        """Debits are written with a minus or without, and one that is unlike the rest is a reversal."""
        debits, credits = self._read("debit"), self._read("credit")
        debit_sign, credit_sign = _usual_sign(debits), _usual_sign(credits)
        is_contrary = credit_sign < 0 < debit_sign
        credit_sign = credit_sign if self._given.positive == "money out" else 1
        amounts = [credit_sign * credit - debit_sign * debit for credit, debit in zip(credits, debits, strict=True)]
        return amounts, _Signs.CONTRARY if is_contrary else _Signs.SAID

    def _of_one_column(self) -> tuple[list[Decimal], _Signs]:
        amounts, sides = self._read("amount"), self._sides()
        has_minus = any(amount < 0 for amount in amounts)
        marked = [(side, amount) for side, amount in zip(sides, amounts, strict=True) if side]
        signs = _Signs.MINUS if has_minus else _Signs.NOTHING
        if marked and not has_minus:
            return self._by_marks(amounts, sides), _Signs.SAID
        debits = [amount for side, amount in marked if side < 0]
        if marked and all(side * amount <= 0 for side, amount in marked):
            signs = _Signs.CONTRARY
        elif marked and (not debits or _usual_sign(debits) < 0):
            return amounts, _Signs.SAID
        elif marked:  # Where debits have no minus, one beside a mark is a reversal.
            return [(side or 1) * amount for side, amount in zip(sides, amounts, strict=True)], _Signs.SAID
        return [-amount for amount in amounts] if self._given.positive == "money out" else amounts, signs

    def _by_marks(self, amounts: list[Decimal], sides: list[int]) -> list[Decimal]:
        """Where only one side is ever marked, as the credits are on a card's statement, the rest are the other."""
        unmarked = -sum(set(sides))
        for row, amount, side in zip(self._rows, amounts, sides, strict=True):
            mark = self._table.cell(row.cells, "side")
            if amount and not side and (mark or not unmarked):
                raise self._table.error(
                    row.line, f"{shown(mark)} is neither a debit nor a credit", "Write D or C.", "side"
                )
        return [(side or unmarked) * amount for side, amount in zip(sides, amounts, strict=True)]

    def _sides(self) -> list[int]:
        """Each row's mark, in its amount's cell or in a column: 1 for money in, -1 for money out, and 0 for none."""
        table = self._table
        marks = [table.cell(row.cells, "side") for row in self._rows]
        if self._given.money_out is not None:
            out = {plain(mark) or mark for mark in self._given.money_out}
            return [-1 if (plain(mark) or mark) in out else 1 for mark in marks]
        amounts = (table.cell(row.cells, "amount") for row in self._rows)
        return [side_of(mark) if mark else figure_in(amount).side for mark, amount in zip(marks, amounts, strict=True)]

    def settle(self, accounts: list[Account]) -> list[Account]:
        """The accounts as the settings have them, with their fees, if nothing in the file puts that in doubt."""
        if self._given.balance == "owed":
            accounts = [account.owed() for account in accounts]
        if self._given.positive == "as the balance moves":
            accounts = [self._signed_by_balance(account) for account in accounts]
        accounts = self._with_fees(accounts)
        if any(self.amounts):
            self._ask_if_in_doubt(accounts)
        return accounts

    def _signed_by_balance(self, account: Account) -> Account:
        signed = account.signed_by_balance()
        before = signed.opening.amount if signed.opening else ZERO
        for line in signed.lines:
            if before + line.amount != line.balance and (line.amount or line is not signed.lines[0]):
                found = "the amounts have no signs, and no balance before this line shows which way it went"
                remedy = "Add a row above it with the text Opening balance and that balance."
                raise self._table.error(line.line, found, remedy, "amount")
            before += line.amount if line.balance is None else line.balance - before
        return signed

    def _with_fees(self, accounts: list[Account]) -> list[Account]:
        table, fees = self._table, {}
        for row in self._rows if "fee" in table.roles else ():
            cells = [cell for cell in table.cells(row.cells, "fee") if cell not in NO_FIGURE]
            if fee := total(abs(self._figures.read(cell, row.line, "fee")) for cell in cells):
                fees[row.line] = fee
        if not fees or self._given.fees == "included":
            return accounts
        extra = [account.with_amounts(lambda line: line.amount - fees.get(line.line, ZERO)) for account in accounts]
        readings = {"included": accounts, "extra": extra}
        if self._given.fees:
            return extra
        if _share(accounts) != _share(extra) and max(_share(accounts), _share(extra)) > _MOST:
            proved = max(readings, key=lambda meaning: _share(readings[meaning]))
            table.proved.append({"fees": proved})
            return readings[proved]
        options = [
            Option("the amounts include their fees", {"fees": "included"}),
            Option("the fees are taken on top", {"fees": "extra"}),
        ]
        problem = table.problem(min(fees), "no balance shows whether the amount includes this fee", role="fee")
        return readings[table.choose(problem, options)["fees"]]

    def _ask_if_in_doubt(self, accounts: list[Account]) -> None:
        share = _share(accounts)
        other_way = _share([account.owed() for account in accounts]) if share < 1 else 0
        runs_other_way, is_proved = other_way > max(share, _MOST), share > _MOST
        if self._signs is _Signs.NOTHING and share < 1:
            self._ask_if_the_balance_moves_both_ways(accounts, to_beat=max(share, other_way, _MOST))
        if self._given.positive or self._given.balance:
            self._ask_if_unlike_its_shape(accounts, runs_other_way=runs_other_way)
            return
        options = self._options(accounts, is_opposed=runs_other_way)
        if runs_other_way:
            found = "the balance runs against the signs, as on a card whose balance is what is owed"
            raise InDoubtError(self._problem(found, "balance"), options)
        if self._signs is _Signs.SAID and self._has_named_sides():
            return
        if self._signs is _Signs.CONTRARY and not is_proved:
            raise InDoubtError(
                self._problem("credits have a minus sign, and could be money in or out", "credit"), options
            )
        if repayment := self._repayment_that_is_money_out():
            found = "this reads like a card's repayment, yet its sign says money out"
            raise InDoubtError(self._table.problem(repayment.line, found, role="amount"), options)
        if self._signs is _Signs.NOTHING and not is_proved:
            self._ask_about_no_signs(accounts, [*self._options_by_marks(), *options])
        elif self._may_be_a_cards(is_proved=is_proved):
            found = "the signs say that most lines are money in, as they do on a card that writes purchases as positive"
            raise InDoubtError(self._problem(found), options)
        elif is_proved:
            self._table.proved.append(options[0].keys)

    def _ask_if_the_balance_moves_both_ways(self, accounts: list[Account], to_beat: float) -> None:
        if _share([account.signed_by_balance() for account in accounts]) > to_beat:
            options = [
                Option(f"the balance is what is {balance}", {"positive": "as the balance moves", "balance": balance})
                for balance in ("held", "owed")
            ]
            found = "the amounts have no signs, and the balance both rises and falls"
            raise InDoubtError(self._problem(found), [*self._options_by_marks(), *options])

    def _ask_if_unlike_its_shape(self, accounts: list[Account], *, runs_other_way: bool) -> None:
        """An answer for a shape may meet another account's file of the same shape."""
        if any(section.positive or section.balance for section in self._table.sections_by_name):
            return
        is_turned, is_owed = self._given.positive == "money out", self._given.balance == "owed"
        is_mostly_in = is_turned and self._count(1) > 2 * max(self._count(-1), 1)
        if runs_other_way or is_mostly_in or self._repayment_that_is_money_out():
            found = "the signs in this file look unlike those that tieout.toml gives for its shape"
            options = self._options(accounts, is_opposed=runs_other_way ^ is_turned ^ is_owed)
            raise InDoubtError(self._problem(found), options, is_of_one_file=True)

    def _ask_about_no_signs(self, accounts: list[Account], options: list[Option]) -> None:
        """Beside a balance, as in a file of one line, its words or another file may yet bear out that they are in."""
        problem = self._problem("the amounts have no signs, and nothing shows whether they are money in or money out")
        if "balance" not in self._table.roles:
            raise InDoubtError(problem, options)
        if not (self._words_agree() or self._starts_from_zero(accounts)):
            self._table.choose(problem, options)

    def _problem(self, found: str, role: str = "amount") -> Problem:
        return self._table.problem(self._rows[0].line, found, role=role)

    def _repayment_that_is_money_out(self) -> Row | None:
        return next((row for row, amount in self._lines() if amount < 0 and CARD_REPAYMENT.search(_text(row))), None)

    def _may_be_a_cards(self, *, is_proved: bool) -> bool:
        """Most of a card's lines are purchases. Its balance follows them too, if it is what is owed."""
        table = self._table
        names_a_card = table.header.has(OF_A_CARD)
        if self._count(1) + names_a_card <= self._count(-1) or "party_account" in table.roles:
            return False
        if not is_proved or names_a_card or self._money_in_stands_first():
            return not self._words_agree()
        return 2 * sum(amount > 0 and "purchase" in _text(row) for row, amount in self._lines()) > self._count(1)

    def _money_in_stands_first(self) -> bool:
        """Of two columns with no header, a bank has money out in the first."""
        roles = self._table.roles
        if "debit" in roles:
            return roles["credit"] < roles["debit"] and not self._has_named_money()
        return self._signs is _Signs.NOTHING and self._empty_beside_the_amount() == [roles["amount"][0] + 1]

    def _empty_beside_the_amount(self) -> list[int]:
        """The empty columns beside an amount that has no header. In another month, one may hold the other side."""
        (amount, *_), width = self._table.roles["amount"], len(self._table.header.names)
        beside = [] if self._has_named_money() else [at for at in (amount + 1, amount - 1) if 0 <= at < width]
        return [at for at in beside if not any(any(row.cells[at : at + 1]) for row in self._rows)]

    def _has_named_money(self) -> bool:
        return bool(named_roles(self._table.header.names, self._given.columns).keys() & set(MONEY))

    def _has_named_sides(self) -> bool:
        return "amount" in self._table.roles or self._has_named_money()

    def _words_agree(self) -> bool:
        """Whether the words of the lines that are money in lean clearly more to receipts than those of the others."""
        money_in, money_out = (
            [_leaning(row) for row, amount in self._lines()[:_ENOUGH_LINES] if amount * sign > 0] for sign in (1, -1)
        )
        return fmean(money_in or [0]) - fmean(money_out or [0]) >= _CLEARLY

    def _starts_from_zero(self, accounts: list[Account]) -> bool:
        return all(line.amount == line.balance for account in accounts for line in account.booked[:1])

    def _lines(self) -> list[tuple[Row, Decimal]]:
        return list(zip(self._rows, self.amounts, strict=True))

    def _count(self, sign: int) -> int:
        return sum(amount * sign > 0 for amount in self.amounts)

    def _options(self, accounts: list[Account], *, is_opposed: bool) -> list[Option]:
        """The amounts as they are written and turned round, each with the balance that then follows."""
        roles = self._table.roles
        options = [Option(f"a positive amount is {way}", {"positive": way}) for way in ("money in", "money out")]
        if "debit" in roles and self._signs is _Signs.SAID:
            options = self._as_two_columns(roles["debit"][0], roles["credit"][0])
        elif self._signs is _Signs.SAID:
            options = options[:1]
        elif self._signs is _Signs.NOTHING and (empty := self._empty_beside_the_amount()):
            options = self._as_two_columns(empty[0], roles["amount"][0])
        if not ("balance" in roles or any(account.opening or account.closing for account in accounts)):
            return options
        return [
            Option(f"{meaning}, and the balance is what is {balance}", keys | {"balance": balance})
            for (meaning, keys), balance in zip(
                options, ("owed", "held") if is_opposed else ("held", "owed"), strict=False
            )
        ]

    def _as_two_columns(self, debit: int, credit: int) -> list[Option]:
        names = self._table.name_at(debit), self._table.name_at(credit)
        return [
            Option(
                f"column {out!r} is money out and column {in_!r} is money in",
                {"columns": {"debit": out, "credit": in_}, "positive": "money in"},
            )
            for out, in_ in (names, names[::-1])
        ]

    def _options_by_marks(self) -> list[Option]:
        """A column with just two words may say which way each line went."""
        table = self._table
        marks = table.roles.get("side") or [at for role in ("type", "words") for at in table.roles.get(role, ())]
        for position in marks:
            values = sorted({"".join(row.cells[position : position + 1]) for row in self._rows})
            if len(values) == 2 < len(self._rows) or "side" in table.roles:
                side = {"side": table.name_at(position)}
                return [
                    Option(f"only {shown(out)} is money out", {"columns": side, "money_out": [out]}) for out in values
                ]
        return []


def _share(accounts: list[Account]) -> float:
    """The share of the balances that follow, in the account with most lines."""
    return max(accounts, key=lambda account: len(account.lines)).share_that_follows


def _usual_sign(figures: list[Decimal]) -> int:
    return -1 if sum(figure < 0 for figure in figures) > sum(figure > 0 for figure in figures) else 1


def _leaning(row: Row) -> int:
    """1 if its words suggest a receipt, and -1 if they suggest spending."""
    text = _text(row)
    return 0 if GOING_BACK.search(text) else bool(RECEIVING.search(text)) - bool(SPENDING.search(text))


def _text(row: Row) -> str:
    return " ".join(row.cells).lower().replace("_", " ")
