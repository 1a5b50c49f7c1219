"""What a bank line's text shows of where its money came from or went: a processor, a payout or another account."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from tieout.matching.cash_rows import CashRow
from tieout.matching.receipts.words import COMMON, LEGAL_ENDINGS, MONTHS
from tieout.sources.bank.account_names import is_iban

_RUN_ON = "payment|payout|transfer|tech|europe|international|intl|inc|ltd|pte|uk|eu"  # As in STRIPEPAYMENTSUK.
_BESIDE_AN_ACCOUNT = "to|from|transfer|tfr|trf|account|acct|acc|a c|an|von|konto|umbuchung|naar|van|vers|compte"
_ACCOUNT_NUMBER = re.compile(r"0*([1-9][0-9]{5,})|(?:[x*•]{2}|\.\.|…|ending(?: in)?) ?([0-9]{4,})")


def with_what_they_name(
    rows: Sequence[CashRow],
    names: Mapping[str, str],
    decided: Iterable[tuple[CashRow, CashRow]],
    of_customers: Container[CashRow],
) -> list[CashRow]:
    """Give each line the processors and accounts that it names, or whose words the `decided` pairs made known."""
    patterns = {source: re.compile(rf"(?<![a-z])({name})({_RUN_ON}|(?![a-z]))") for source, name in names.items()}
    banks = {row.account for row in rows if row.is_at_bank}
    sources = {row.account: row.source for row in rows if not row.is_at_bank}
    known: dict[frozenset[str], set[str]] = {}
    for words, account in _taught(decided):
        known.setdefault(words, set()).add(account)

    def named(line: CashRow) -> CashRow:
        accounts = known.get(_lasting_words(line), set()) if known else set()
        accounts = set() if accounts and line in of_customers else accounts - {line.account}
        processors = {source for source, pattern in patterns.items() if pattern.search(line.words)}
        if accounts and telling_words(line):  # Such words as BANK CREDIT do not make every line a processor's.
            processors |= {sources[account] for account in accounts & sources.keys()}
        accounts |= {account for account in banks - {line.account} if _names_account(line, account)}
        return line._replace(named_processors=frozenset(processors), named_accounts=frozenset(accounts))

    return [named(row) if row.is_at_bank else row for row in rows]


def names_the_payout(payout: CashRow, line: CashRow) -> bool:
    its_id = re.escape((payout.payout_id or payout.id).lower())
    return bool(re.search(rf"(?<![0-9a-z]){its_id}(?![0-9a-z])", line.words))


def telling_words(line: CashRow) -> frozenset[str]:
    """Those that say who it is from or to, and not how it was paid."""
    return _plain_words(line.words) - COMMON - LEGAL_ENDINGS


def _taught(decided: Iterable[tuple[CashRow, CashRow]]) -> Iterator[tuple[frozenset[str], str]]:
    """The words of each line that a person paired, with the account at the other end."""
    for ends in decided:
        for line, other in ends, ends[::-1]:
            if line.is_at_bank and (words := _lasting_words(line)):
                yield words, other.account


def _lasting_words(line: CashRow) -> frozenset[str]:
    """Those that the next such line will have too."""
    return telling_words(line) or _plain_words(line.words) - MONTHS


def _plain_words(text: str) -> frozenset[str]:
    """A word with a digit in it is a date or a reference."""
    return frozenset(filter(str.isalpha, re.split(r"[\W_]+", text)))


def _names_account(line: CashRow, account: str) -> bool:
    text, account = f"{line.words}  {line.party_account.lower()}", account.lower()
    if is_iban(account.upper()) and account in text.replace(" ", ""):
        return True
    digits = re.sub("[^0-9]", "", account)
    if any(digits.endswith(whole or ending) for whole, ending in _ACCOUNT_NUMBER.findall(text)):
        return True
    own_words = _plain_words(account) - COMMON
    if not own_words:
        return False
    # A name such as "second" is also a plain word, so it must stand alone, or as an account's name does.
    name, spaced = (re.sub(r"[\W_]+", " ", words).strip() for words in (account, line.words))
    as_an_account = rf"\b(({_BESIDE_AN_ACCOUNT}) {name}|{name} ({_BESIDE_AN_ACCOUNT}))\b"
    return bool(re.search(rf"\b{name}\b" if telling_words(line) <= own_words else as_an_account, spaced))
