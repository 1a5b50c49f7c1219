"""Which of the doubts about files bear on a close, and for how much."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from tieout.books.all_sources import AllSources
from tieout.closing.doubt_keys import identity_of
from tieout.closing.signatures.chain import signed_closes
from tieout.doubts import Doubt, Stake
from tieout.engines.sql import literals
from tieout.model.decisions import ACCEPT
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.model.keys import digest_of
from tieout.model.period import Period, Span
from tieout.money import amount_in, total

DOUBTFUL_SOURCE = ExceptionKind("doubtful_source", "File may be incomplete")

_FACTS_THAT_ARE_FILES = ("file", "other", "first_file", "second_file")
_DAYS_OF_FILES = """
select file, min(day), max(day), min(line)
from (select file, day, line from saved_movements union all select file, issued, line from source_invoices)
where file in {files} and day is not null
group by file
"""


@dataclass(frozen=True, kw_only=True)
class _DoubtRecord(ExceptionRecord):
    """Its key is of the whole doubt, though its amount is only the part that bears on one close."""

    whole_key: str

    @property
    def key(self) -> str:
        return self.whole_key


def doubts_of_sources(sources: AllSources) -> Iterator[ExceptionRecord]:
    """Those about the period, or about days since the start that are not signed. The movements must have been saved."""
    files, unsigned = [reading.file for reading in sources.readings], _days_to_answer_for(sources)
    staked = [(raised, raised.stakes or _stakes_of_files(raised, sources)) for raised in sources.doubts]
    # Like doubts are numbered from the oldest, listed or not, so that a later download takes no key from an earlier.
    staked.sort(key=lambda pair: (min(stake.first for stake in pair[1]), pair[0].text))
    uses = Counter[str]()
    for raised, stakes in staked:
        identity = identity_of(raised, files)
        uses[key := f"{DOUBTFUL_SOURCE.name}-{digest_of([identity], None, None)}"] += 1
        key += f"-{uses[key]}" if uses[key] > 1 else ""
        bearing = [stake for stake in stakes if unsigned.meets(Span(stake.first, stake.last))]
        if bearing and raised.is_of_money:
            yield _record(raised, key, bearing, is_whole=len(bearing) == len(stakes))
            continue
        if bearing:
            sources.intake.caveat(raised.text)
        sources.decisions.applied.update(decision for decision in sources.decisions.of(ACCEPT) if decision.key == key)


def _days_to_answer_for(sources: AllSources) -> Period:
    period = sources.period
    if not period.first:
        return Period(sources.start, period.last)
    signed_up_to = [close.next_day for close in signed_closes(sources.space.root)]
    return Period(min(period.first, max([sources.start or period.first, *signed_up_to])), period.last)


def _stakes_of_files(raised: Doubt, sources: AllSources) -> Sequence[Stake]:
    """The days of the rows in the files that it names. Where they have none, it may be about any day."""
    files = [raised.facts[name] for name in _FACTS_THAT_ARE_FILES if name in raised.facts]
    found = sources.intake.engine.rows(_DAYS_OF_FILES.format(files=literals(files))) if files else ()
    stakes = [Stake(first, last, at=f"{file}:{line}") for file, first, last, line in sorted(found)]
    for statement in sources.intake.statements:  # Their lines may all have been taken from other files.
        if statement.file in files and statement.lines:
            days = [line.day for line in statement.lines]
            stakes.append(Stake(min(days), max(days), at=f"{statement.file}:{statement.lines[0].line}"))
    return stakes or [Stake(date.min, date.max, at=raised.facts.get("at") or (f"{files[0]}:1" if files else None))]


def _record(raised: Doubt, key: str, stakes: Sequence[Stake], *, is_whole: bool) -> ExceptionRecord:
    sums = {
        currency: total(stake.amount for stake in stakes if stake.currency == currency and stake.amount)
        for currency in sorted({stake.currency for stake in stakes if stake.currency and stake.amount is not None})
    }
    in_words = " and ".join(amount_in(amount, currency) for currency, amount in sums.items())
    is_known = all(stake.currency and stake.amount is not None for stake in stakes)
    currency = next(iter(sums)) if is_known and len(sums) == 1 else None
    if not is_known:
        size = " The files do not show how much is at stake."
    else:
        size = "" if is_whole and currency else f" In this close, {in_words} is at stake."
    return _DoubtRecord(
        kind=DOUBTFUL_SOURCE,
        facts=(),
        whole_key=key,
        what=raised.text + ("" if raised.text.endswith(".") or not size else ".") + size,
        action="Follow the advice in the message. Or check the figures, and accept it if they are right as they stand.",
        amount=sums[currency] if currency else None,
        currency=currency,
        at=stakes[0].at,
    )
