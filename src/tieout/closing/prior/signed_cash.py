"""The pairs that were signed, which stand whatever today's rules make of their rows, and what their payouts held."""

from collections.abc import Sequence

from tieout.books.build import MOVEMENTS
from tieout.closing.files import PAYOUT_COLUMNS, PAYOUTS
from tieout.closing.prior.kept_rows import kept_rows, of_its_close
from tieout.closing.signatures.chain import SignedClose
from tieout.engines import Engine
from tieout.engines.duck import read_csv
from tieout.engines.sql import sql_file
from tieout.matching.cash_rows import CASH_ROW, CashRow
from tieout.matching.payouts import SignedCash, SignedPair
from tieout.outputs.csv import restored


def read_signed_cash(closes: Sequence[SignedClose], engine: Engine) -> SignedCash:
    """Give it every signed close, since a later one may have been made with the old downloads put away."""
    if not closes:
        return SignedCash()
    listed = read_csv([closes[-1].unedited(PAYOUTS)], PAYOUT_COLUMNS, ",", 1)
    query = f"select {restored('account')}, {restored('payout_id')}, status from {listed}"
    rows = engine.rows(f"{query} where status in ('in_transit', 'missing')")
    still_open = {(account, payout_id): status for account, payout_id, status in rows}
    return SignedCash(_pairs_of(closes, engine), still_open)


def carry_contents(closes: Sequence[SignedClose], engine: Engine) -> None:
    """Make `put_away_contents`, so that a payout stays whole where a later export starts among its rows."""
    movements = f"from {_of_signed_days(closes)}"
    engine.create_table(
        "put_away_contents", sql_file(__package__, "sql/carried/put_away_contents", movements=movements)
    )


def _pairs_of(closes: Sequence[SignedClose], engine: Engine) -> list[SignedPair]:
    """The latest close's come first."""
    query = f"""
        select
            [nth::varchar, kind, account, id] as this_end, [nth::varchar, paired_kind, paired_account, paired_id],
            paired_kind = 'bank_lines' and (kind <> 'bank_lines' or amount < 0), is_paired_by_decision, {CASH_ROW}
        from (select *, '' as source, '' as party_account from {_of_signed_days(closes)} where paired_id is not null)
        order by nth desc, this_end
    """
    ends = list(engine.rows(query))
    rows = {tuple(end): CashRow(*cells) for end, _, _, _, *cells in ends}
    return [
        SignedPair(rows[tuple(end)], rows[tuple(other_end)], is_decided)
        for end, other_end, is_sent, is_decided, *_ in ends
        if is_sent and tuple(other_end) in rows
    ]


def _of_signed_days(closes: Sequence[SignedClose]) -> str:
    last_day = of_its_close([close.signature.last_day for close in closes])
    return f"(from {kept_rows(MOVEMENTS, *closes)} where day <= {last_day})"
