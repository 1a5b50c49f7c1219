"""A later export that covers a row's time, and lacks it, was filtered. Or the row was never real."""

from itertools import groupby

from tieout.doubts import doubt
from tieout.engines.sql import sql_file
from tieout.money import figure, total
from tieout.sources.exports.layout import Layout
from tieout.sources.intake import Intake


def listed_rows(
    layout: Layout, date: str, series: str = "currency", paid_on: str = "null", *, rows: str | None = None
) -> str:
    """A query for the layout's rows, as often as files hold them. All but the layout are SQL.

    An export has all the rows of a `series` for its days, or none. A row whose series is null may come and go.
    """
    return f"""
        select
            key, part, file, line, {date} as date, moment_of({date}) as moment, contains({date}, 'T') as has_time,
            {layout.amount} as amount, cast(currency as varchar) as currency, cast({series} as varchar) as series,
            cast({paid_on} as varchar)[:10] as paid_on
        from {rows or layout.rows_in_files}
    """


def doubt_rows_that_a_later_export_lacks(intake: Intake, *queries: str, is_open: str = "false") -> None:
    """One doubt for each month and currency. The queries are `listed_rows` of layouts that share their ids.

    `is_open` is SQL on a row's `key`. More may have become of such a row since, so it bears on all later days.
    """
    rows = f"({' union all '.join(queries)})"
    if not has_several_files(rows, intake):
        return
    intake.engine.create_table("rows_lacking", sql_file(__package__, "rows_lacking", rows=rows))
    places = intake.engine.rows("select file || ':' || line, lacking_file from rows_lacking")
    lacking_files: dict[str | None, str] = dict(places)
    stakes = intake.stakes("rows_lacking", "date", until=f"if({is_open}, null, date)")
    stakes.sort(key=lambda stake: (stake.currency, stake.first))
    intake.engine.execute("drop table rows_lacking")
    for (currency, month), group in groupby(stakes, key=lambda stake: (stake.currency, f"{stake.first:%Y-%m}")):
        first, *_ = its_stakes = list(group)
        size = figure(total(stake.amount for stake in its_stakes if stake.amount))
        text = (
            f"{lacking_files[first.at]} covers the days but lacks rows of {size} {currency} in {month}, such as "
            f"{first.at}. The rows of both files are counted. Download those days again, unfiltered, in place of both."
        )
        facts = {"account": intake.account, "first_day": str(first.first), "amount": size, "currency": currency}
        intake.warn(doubt("export_lacks_rows", text, **facts).about(its_stakes))


def has_several_files(rows: str, intake: Intake) -> bool:
    return bool(intake.engine.one_row(f"select min(part) < max(part) from {rows}")[0])
