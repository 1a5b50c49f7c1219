"""The line of the checklist and the exceptions, from the trial balances of the period's two ends."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain

from tieout.books.build import Books
from tieout.books.ledger_accounts import COMPARED_ROLES, latest_made
from tieout.model.decisions import ACCEPT, POST_TO
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.keys import digest_in
from tieout.model.period import day_before
from tieout.model.proofs import LedgerFigure, Outcome, Proof
from tieout.model.roles import ROLES, account_name
from tieout.model.trial_balances import TrialBalance
from tieout.money import ZERO, amount_in
from tieout.outputs.model import counted
from tieout.proofs import arrival, receipts, transfers
from tieout.proofs.ledger.comparison import Comparer, Comparison, Fault, balance_in
from tieout.proofs.ledger.our_side import OurSide

DIFFERS = ExceptionKind("ledger_differs", "Ledger differs", is_of_a_proof=True)
RATES_DIFFER = ExceptionKind("ledger_rates_differ", "Ledger may have other rates")
UNPROVED = ExceptionKind("ledger_unproved", "Ledger unproved", is_of_a_proof=True)
CONTRADICTION = ExceptionKind("trial_balances_differ", "Trial balances contradict each other", is_of_a_proof=True)

_SPREAD_OF_RATES = Decimal("0.01")  # Two sources' rates for one day are seldom further apart.
_NAME_THEM = "In tieout.toml, under [accounts], give each its code or name in the ledger."


def prove(books: Books) -> Iterator[Proof | ExceptionRecord | LedgerFigure]:
    if books.sources.intake.trial_balances:
        proof = _LedgerProof(books)
        yield proof.line()
        yield from proof.exceptions
        yield from proof.figures


class _LedgerProof:
    def __init__(self, books: Books) -> None:
        self._books, self._our_side, self._eve = books, OurSide(books), day_before(books.days.first)
        self.exceptions: list[ExceptionRecord] = []
        self.figures: list[LedgerFigure] = []
        if not books.signed.first_day:
            self._compare(self._eve, {})
        earlier = {figure.account: figure for figure in (*books.signed.ledger_figures, *self.figures)}
        self._closing = self._compare(books.days.last, earlier)
        if self._closing and not any(account.lines for account in self._closing.accounts):
            self.exceptions.append(self._has_none_of_ours(self._closing))
            self._closing = None

    def line(self) -> Proof:
        closing, remarks, action = self._closing, [], ""
        if self.exceptions:
            first, *others = self.exceptions
            remarks, action = [first.what], first.action
            remarks += [f"It has {counted(len(others), 'more exception')}."] * bool(others)
        if closing:
            remarks += self._remarks(closing)
            action = action or self._next_step(closing)
        elif not self.exceptions:
            days = sorted({trial_balance.day for trial_balance in self._books.sources.intake.trial_balances})
            nearest, last = min(days, key=lambda day: abs(day - self._books.days.last)), self._books.days.last
            remarks.append(f"No trial balance is as at {last}, the period's last day. The nearest is at {nearest}.")
            action = f"Export the trial balance as at {last}."
        remarks += self._on_the_opening()
        return Proof("Ledger", "trial balance", self._outcome(), " ".join(remarks), action)

    def _outcome(self) -> Outcome:
        if any(figure.outcome == "differs" for figure in self.figures):
            return "differs"
        is_proved = self._closing and all(figure.outcome == "ties" for figure in self._closing.figures)
        return "ties" if is_proved and not self.exceptions else "unproved"

    def _compare(self, day: date, earlier: Mapping[str, LedgerFigure]) -> Comparison | None:
        comparer = Comparer(self._books, self._our_side, earlier, self._eve)
        rivals = latest_made(self._books.sources.intake.trial_balances, day)
        found = (one for one in rivals if all(comparer.is_later(one, other) for other in rivals))
        latest = next(map(comparer.compare, found), None)
        if rivals and not latest:
            self.exceptions.append(self._contradiction(rivals))
        if latest and any(account.lines for account in latest.accounts):
            self.figures += latest.figures
            self.exceptions += [self._differing(latest, fault) for fault in latest.faults()]
        return latest

    def _remarks(self, comparison: Comparison) -> Iterator[str]:
        lacks, day = comparison.lacks, comparison.trial_balance.day
        agreeing = sum(figure.outcome == "ties" for figure in comparison.figures)
        journal = "all of this period's journal still to post" if lacks.journal else "this period's journal posted"
        lines = self._books.journal.lines
        shows_the_journal = any(self._our_side.in_journal(account, lines) for account in comparison.accounts)
        state = f", with {journal}" if shows_the_journal else ", which this period's journal leaves alone" * bool(lines)
        state += ", and the catch-up journal still to post" * lacks.catch_up
        yield f"It agrees on {day} in {agreeing:,} of {counted(len(comparison.figures), 'account')}{state}."
        if lacks.receipts_in_debtors:
            count = counted(len({unrecorded.receipt for unrecorded in self._our_side.unrecorded}), "receipt")
            yield f"It has yet to record {count}{'' if lacks.receipts_in_cash else ' against the debtors'}."
        for figure in comparison.figures:
            if figure.rates:
                yield f"{self._money(figure.rates)} in {figure.account} is only because the ledger has not revalued it."
            if known := comparison.known_difference(figure):
                since = comparison.earlier[figure.account].day
                yield f"{figure.account} differed by {self._money(known)} on {since}, which is not raised again."
            if figure.ours is None:
                yield f"The downloads do not give the balance of {figure.account}."
        if absent := self._names_not_in(comparison):
            yield f"It has no account called {', '.join(absent)}."
        if comparison.trial_balance.is_on_cash_basis and self._books.debtors:
            yield "It is on the cash basis, so the debtors are not compared."

    def _on_the_opening(self) -> Iterator[str]:
        books, start = self._books, self._books.sources.start
        if start and start < books.days.first and not books.signed.is_followed:
            for unused in latest_made(books.sources.intake.trial_balances, day_before(start))[:1]:
                yield f"{unused.file} has the opening balances, which apply once the earlier periods are signed."
        query = "select debit, sum(value) from posting_pairs where rule = 'opened_by_ledger' and kind = 'opening'"
        for role, value in books.engine.rows(f"{query} group by all order by all"):
            name = account_name(books.journal.chart, ROLES[role], "")
            yield f"{name} opens at the ledger's figure, which differs from the downloads by {self._money(value)}."

    def _next_step(self, comparison: Comparison) -> str:
        steps = ["Post the journal."] * comparison.lacks.journal
        steps += ["Post the catch-up journal."] * comparison.lacks.catch_up
        if any(figure.ours is None for figure in comparison.figures):
            steps.append("Add the missing balances or rates, as the other proofs and the notes say.")
        return " ".join(steps + [_NAME_THEM] * bool(self._names_not_in(comparison)))

    def _names_not_in(self, comparison: Comparison) -> list[str]:
        """Of our accounts that have a balance. One that only the unposted journal has would be in no trial balance."""
        chart, is_on_cash_basis = self._books.journal.chart, comparison.trial_balance.is_on_cash_basis
        names = [
            account_name(chart, balance.role, balance.holder)
            for balance in self._books.balances
            if balance.role.key in COMPARED_ROLES
            and balance.closing != 0
            and balance.holder not in chart.leave_out
            and not (is_on_cash_basis and balance.role.name == "receivables")
            and not any(account.has(chart, balance.role, balance.holder) for account in comparison.accounts)
        ]
        return list(dict.fromkeys(names))

    def _differing(self, comparison: Comparison, fault: Fault) -> ExceptionRecord:
        figures = [fault.figure, *filter(None, [fault.other])]
        what = " ".join(self._in_words(comparison, figure) for figure in figures)
        day, kind = comparison.trial_balance.day, DIFFERS
        again = "Then export the trial balance again, in place of this one."
        account = comparison.account_of(fault.figure)
        action = f"Find what was posted wrongly to it, or not at all, and correct the ledger. {again}"
        if fault.other:
            action = f"Look for a posting to the wrong one of these accounts, and correct the ledger. {again}"
        elif not account.lines:
            action = f"Correct its code or name under [accounts], or post its balance in the ledger. {again}"
        elif abs(fault.amount) <= self._our_side.foreign_value(account) * _SPREAD_OF_RATES:
            kind = RATES_DIFFER
            what += " That is within 1% of its foreign balances, so it may be only the rates."
            action = f"Add your accounting package's own rates for {day}. If it still differs, a posting is wrong."
        if self._books.signed.first_day and account.has_role("deferred", "gift_cards", "stripe_receivables"):
            action = f"If the first close's catch-up journal was never posted, post it. {action}"
        if day != self._eve and self._undecided_count:
            undecided = counted(self._undecided_count, "open exception")
            first = f"First decide the {undecided} about receipts, payouts and transfers, which may settle this."
            action = f"{first} If it still differs: {action}"
        return ExceptionRecord(
            kind=kind,
            facts=(self._books.period, day, *(figure.account for figure in figures)),
            what=what,
            action=action,
            amount=fault.amount,
            currency=self._books.currency.code,
            at=fault.figure.at,
        )

    @cached_property
    def _undecided_count(self) -> int:
        """How many exceptions are about money that a decision may yet put in another account."""
        books = self._books
        accepted = {decision.key for decision in books.sources.decisions.of(ACCEPT)}
        return sum(
            finding.key not in accepted and digest_in(finding.key) not in books.redirected
            for finding in chain(arrival.prove(books), transfers.prove(books), receipts.prove(books))
            if isinstance(finding, ExceptionRecord) and POST_TO in finding.kind.decisions
        )

    def _in_words(self, comparison: Comparison, figure: LedgerFigure) -> str:
        difference, known = figure.difference or ZERO, comparison.known_difference(figure)
        account = comparison.account_of(figure)
        its_name = account.lines[0].name if account.lines else ""
        name = (
            figure.account if its_name.casefold() in ("", figure.account.casefold()) else f"{figure.account} {its_name}"
        )
        held = f"has {self._money(figure.ledger)} in" if account.lines else "has no account"
        ours = f"the books give {self._money(figure.ledger - difference)}"
        ours += " before what is still to be posted or recorded" * bool(figure.to_post or figure.to_record)
        new = f", of which {self._money(difference - known)} is new" * bool(known)
        apart = f"a difference of {self._money(difference)}{new}"
        return f"On {figure.day} the ledger {held} {name} ({figure.at}), and {ours}: {apart}."

    def _has_none_of_ours(self, comparison: Comparison) -> ExceptionRecord:
        file, ours = comparison.trial_balance.file, [account.name for account in comparison.accounts]
        names = ", ".join([*ours, *self._names_not_in(comparison)])
        what = f"The ledger is unproved: {file} has none of our accounts{f' ({names})' * bool(names)}."
        what += " So the amount in doubt is not known."
        return ExceptionRecord(kind=UNPROVED, facts=[self._books.period], what=what, action=_NAME_THEM, at=file)

    def _contradiction(self, rivals: Sequence[TrialBalance]) -> ExceptionRecord:
        by_file = list(map(self._our_side.accounts_by_name, rivals))
        spreads = {}
        for name in sorted({name for accounts in by_file for name in accounts}):
            balances = [balance_in(accounts, name) for accounts in by_file]
            spreads[name] = max(balances) - min(balances)
        name, day = max(spreads, key=spreads.__getitem__), rivals[0].day
        files = " and ".join(trial_balance.file for trial_balance in rivals)
        what = f"{files} are trial balances as at {day}, and differ by {self._money(spreads[name])} in {name}."
        return ExceptionRecord(
            kind=CONTRADICTION,
            facts=(self._books.period, day, name),
            what=f"{what} Nothing in them shows which is later, so none is used.",
            action="Keep only the latest.",
            amount=spreads[name],
            currency=self._books.currency.code,
            at=rivals[-1].file,
        )

    def _money(self, amount: Decimal) -> str:
        return amount_in(amount, self._books.currency.code)
