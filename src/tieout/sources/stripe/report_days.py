"""Beside a balance summary, a row counts on the day on which Stripe's report has it.

That is a day in the report's time zone, and for a payout its arrival day. Rows from before the first summary stay as
they are, since closes may have been signed on them.
"""

from collections.abc import Sequence

from tieout.engines.sql import literal, offset_text
from tieout.model.cash_kinds import PAYOUT
from tieout.model.period import Span
from tieout.sources.exports.layout import Layout
from tieout.sources.intake import Intake

_DAYS_OF_FILES = """
select file, cast(min({date})[:10] as date), cast(max({date})[:10] as date) from stripe_balance group by file
"""


def report_time_of(layout: Layout, date: str, intake: Intake) -> str:
    """SQL for a row's time on the report's own clock, where its file, or another that has the row, gives that too."""
    if not any(intake.engine.count_rows(layout.repeated_rows, [f"length({date}) = 19"])):
        return "report_time"
    copies = f"{layout.repeated_rows} as copies where copies.key = {layout.table}.key"
    return f"coalesce(report_time, (select max(copies.{date}) from {copies} and length(copies.{date}) = 19))"


def date_rows_as_the_report_does(summaries: Sequence[Span], intake: Intake) -> None:
    """Rewrite the dates in `stripe_balance`. A time stays the same moment, with the report's offset from UTC."""
    first_day = literal(str(min(days.first for days in summaries)))
    on_arrival = "made_at = created_utc, created_utc = available_on, report_time = null"
    arrives_later = f"kind = {literal(PAYOUT.name)} and available_on > created_utc and available_on >= {first_day}"
    intake.engine.execute(f"update stripe_balance set {on_arrival} where {arrives_later}")
    local = "report_time"
    if intake.timezone:
        in_zone = f"timezone({literal(intake.timezone)}, cast(created_utc as timestamptz))"
        on_our_clock = f"if(ends_with(created_utc, 'Z'), strftime({in_zone}, '%Y-%m-%dT%H:%M:%S'), created_utc)"
        on_our_clock = f"coalesce(report_time, {on_our_clock})"
        local = on_our_clock if _files_were_cut_by(on_our_clock, summaries, intake) else local
    intake.engine.execute(
        f"update stripe_balance set created_utc = {_with_offset('created_utc', local)} "
        f"where ends_with(created_utc, 'Z') and length({local}) = 19 and greatest(created_utc, {local}) >= {first_day}"
    )


def _files_were_cut_by(clock: str, summaries: Sequence[Span], intake: Intake) -> bool:
    """Whether a file lies within a summary's days on that clock, and not as it is written. A summary names no zone."""

    def files_that_fit(date: str) -> set[str]:
        return {
            file
            for file, first, last in intake.engine.rows(_DAYS_OF_FILES.format(date=date))
            if any(days.first <= first and last <= days.last for days in summaries)
        }

    return bool(files_that_fit(clock) - files_that_fit("coalesce(report_time, created_utc)"))


def _with_offset(utc: str, local: str) -> str:
    """SQL for ISO text of a moment on a local clock. Offsets are whole quarters of an hour, and Excel drops seconds."""
    moment = f"cast({utc}[:19] as timestamp)"
    minutes = f"cast(15 * round(epoch(cast({local} as timestamp) - {moment}) / 900) as integer)"
    shifted = f"strftime({moment} + to_minutes({minutes}), '%Y-%m-%dT%H:%M:%S') || {offset_text(minutes)}"
    return f"if(abs({minutes}) between 1 and 14 * 60, {shifted}, {utc})"
