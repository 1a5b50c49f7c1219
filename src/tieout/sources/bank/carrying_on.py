"""A file that names no account, or no currency, has those of the statement whose balances it carries on.

So a person who has several accounts at one bank names each once, and not each of its files.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from tieout.errors import Problem
from tieout.outputs.model import first_few
from tieout.settings import setting_advice, source_section
from tieout.sources.bank.statements import UNNAMED, BankStatement
from tieout.sources.intake import Intake


def carry_on_named_accounts(statements: Sequence[BankStatement], intake: Intake) -> None:
    """It starts from the accounts that the settings name, and first from the files whose currency is known."""
    named = [statement for statement in statements if statement.is_named_by_settings]
    loose = [one for one in statements if not one.account or (one in named and one.is_currency_assumed)]
    joined = _spread([one for one in named if not one.is_currency_assumed], loose)
    joined += _spread([one for one in named if one in loose], loose)
    files = defaultdict(list)
    for statement in joined:
        files[statement.account, statement.currency].append(statement.file)
    for (account, currency), names in files.items():
        intake.caveat(f"Taken to be of {account}, in {currency}, as the balances follow on: {first_few(names)}.")


def ask_about_strays(statements: Sequence[BankStatement], intake: Intake) -> None:
    """Where each signed account has a name, a file like theirs is likelier one of them than an account of its own."""
    strays = [statement for statement in statements if not statement.account]
    named = [statement for statement in statements if statement.is_named_by_settings]
    if not (strays and named) or UNNAMED in (signed := intake.lines_in_use.signed_accounts):
        return
    for file, layout in {stray.file: stray.layout for stray in strays}.items():
        if alike := sorted({one.account for one in named if one.layout == layout} & signed):
            others = (("account", name) for name in alike)
            advice = setting_advice(source_section(file), "account", "its own name", *others)
            found = "names no account, and its balances follow on from those of none"
            intake.problems.add([Problem(file, found, f"Say which account it is of. {advice}")])


def _spread(settled: list[BankStatement], loose: list[BankStatement]) -> list[BankStatement]:
    """Move to `settled` each loose statement that fits just one of their accounts. Gives those that it changed."""
    changed, steps_of = [], cache(_steps)

    def fits(one: BankStatement, known: BankStatement) -> bool:
        if one.account not in ("", known.account) or not (one.is_currency_assumed or one.currency == known.currency):
            return False
        return _follows(one, known) or _follows(known, one) or not steps_of(one).isdisjoint(steps_of(known))

    for known in settled:  # It grows meanwhile.
        for one in [one for one in loose if one not in settled and fits(one, known)]:
            if {_owner(other) for other in settled if fits(one, other)} == {_owner(known)}:
                changed += [one] if _owner(one) != _owner(known) else []
                one.account, one.currency, one.is_named_by_settings = known.account, known.currency, True
                settled.append(one)
                loose.remove(one)
    return changed


def _owner(statement: BankStatement) -> tuple[str, str]:
    return statement.account, statement.currency


def _follows(later: BankStatement, earlier: BankStatement) -> bool:
    if not (later.opening and earlier.closing and later.opening.amount):
        return False
    return later.opening.amount == earlier.closing.amount and max(earlier.days) <= min(later.days)


def _steps(statement: BankStatement) -> set[object]:
    """Each line with the balance after it. Many accounts come to nothing, so that balance shows nothing."""
    return {(line.day, line.amount, after) for line, _, after in statement.steps() if after}
