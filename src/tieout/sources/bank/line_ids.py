"""The id of each bank line, from which the keys of its exceptions are made. A later download must not move it.

A line goes by its day and amount, and among several such by its words too. So a download that adds another could rename
it. To prevent that, the downloads are gone through from the oldest, and a line keeps the first name that it had.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal

from tieout.model.keys import digest_of
from tieout.money import trimmed
from tieout.sources.bank.statements import BookedLine
from tieout.sources.bank.transactions import Run, Transaction

_LETTERS_IN_AN_ID = 8

IsInUse = Callable[[str, Decimal], bool]
"""Whether a decision or a signed close names the line of that id and amount."""


def give_ids(runs: Sequence[Run], transaction_of: Mapping[BookedLine, Transaction], is_in_use: IsInUse) -> None:
    """The runs are those of one account and currency."""
    downloads: dict[str, dict[str, list[BookedLine]]] = defaultdict(lambda: defaultdict(list))
    for run in sorted(runs, key=_age):
        for statement in run:
            for line in statement.lines:
                downloads[plain_id(line, statement.currency)][statement.file].append(line)
    for stem, by_file in downloads.items():
        for transaction, name in _name_alike(stem, by_file.values(), transaction_of, is_in_use).items():
            transaction.id = name


def plain_id(line: BookedLine, currency: str) -> str:
    """That of the only line of its day and amount."""
    return f"{line.day}_{currency}_{trimmed(line.amount, 2):f}"


def _age(run: Run) -> tuple[date, int]:
    """A download that was made later reaches a later day, or has more of its last."""
    days = [day for statement in run for day in statement.days]
    last = max(days, default=date.min)
    return last, days.count(last)


def _name_alike(
    stem: str,
    downloads: Iterable[list[BookedLine]],
    transaction_of: Mapping[BookedLine, Transaction],
    is_in_use: IsInUse,
) -> dict[Transaction, str]:
    """Name the transactions of one day and amount. Each download gives its lines of them."""
    seen: dict[Transaction, Transaction] = {}  # Each as the downloads so far show it.
    given: dict[Transaction, str] = {}
    spent: set[str] = set()  # Names that meant a line before, and so can never mean another.
    for lines in downloads:
        for line in lines:
            seen.setdefault(transaction_of[line], Transaction()).lines.append(line)
        words = {transaction: so_far.fullest.words if len(seen) > 1 else "" for transaction, so_far in seen.items()}
        names = _by_their_words(stem, words)
        # A stored name may have been given to these lines all together, as the first release gives them. It stands.
        stored = {
            transaction: name
            for transaction, name in names.items()
            if transaction in given and name not in given.values() and is_in_use(name, transaction.amount)
        }
        spent -= {given[transaction] for transaction in stored}
        given |= stored
        for transaction in (transaction for transaction in names if transaction not in given):
            name = names[transaction]
            while name in spent or name in given.values():
                name = f"{stem}+{digest_of([name, words[transaction]], None, None)}"
            given[transaction] = name
        spent.update(names.values())
    return given


def _by_their_words(stem: str, words: Mapping[Transaction, str]) -> dict[Transaction, str]:
    """Names that no order of the lines can swap."""
    differ, counts = len({text[:_LETTERS_IN_AN_ID] for text in words.values()}) > 1, Counter[str]()
    names = {}
    for transaction in sorted(words, key=words.__getitem__):
        name = f"{stem}_{words[transaction][:_LETTERS_IN_AN_ID]}" if differ else stem
        counts[name] += 1
        names[transaction] = name if counts[name] == 1 else f"{name}~{counts[name]}"
    return names
