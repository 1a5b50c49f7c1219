"""The pairs that were signed, which stand whatever today's rules make of their rows, and what their payouts held."""

from collections.abc import Sequence
from pathlib import Path

from tieout.books.build import MOVEMENTS
from tieout.closing.files import PAYOUT_COLUMNS, PAYOUTS
from tieout.closing.signatures.chain import SignedClose, signed_closes
from tieout.engines import Engine
from tieout.engines.duck import parquet, read_csv
from tieout.engines.sql import literal, sql_file
from tieout.matching.cash_rows import read_cash_rows
from tieout.matching.payouts import SignedCash, SignedPair
from tieout.outputs.csv import restored


def read_signed_cash(root: Path, engine: Engine) -> SignedCash:
    """Read every signed close, since a later one may have been made with the old downloads put away."""
    closes = signed_closes(root)
    if not closes:
        return SignedCash()
    listed = read_csv([closes[-1].unedited(PAYOUTS)], PAYOUT_COLUMNS, ",", 1)
    query = f"select {restored('account')}, {restored('payout_id')}, status from {listed}"
    rows = engine.rows(f"{query} where status in ('in_transit', 'missing')")
    still_open = {(account, payout_id): status for account, payout_id, status in rows}
    return SignedCash([pair for close in reversed(closes) for pair in _pairs_of(close, engine)], still_open)


def carry_contents(closes: Sequence[SignedClose], engine: Engine) -> None:
    """Make `put_away_contents`, so that a payout stays whole where a later export starts among its rows."""
    movements = " union all by name ".join(
        f"select *, {nth} as nth from {parquet(close.unedited(MOVEMENTS))} "
        f"where day <= {literal(close.signature.last_day)}"
        for nth, close in enumerate(closes)
    )
    engine.create_table(
        "put_away_contents", sql_file(__package__, "sql/carried/put_away_contents", movements=movements)
    )


def _pairs_of(close: SignedClose, engine: Engine) -> list[SignedPair]:
    is_signed = f"paired_id is not null and day <= {literal(close.signature.last_day)}"
    ends = f"(select *, '' as source, '' as party_account from {parquet(close.unedited(MOVEMENTS))} where {is_signed})"
    rows = {(row.kind, *row.identity): row for row in read_cash_rows(engine, ends)}
    links = "[kind, account, id], [paired_kind, paired_account, paired_id], is_paired_by_decision"
    is_sent = "paired_kind = 'bank_lines' and (kind <> 'bank_lines' or amount < 0)"
    return [
        SignedPair(rows[tuple(sent)], rows[tuple(line)], is_decided)
        for sent, line, is_decided in engine.rows(f"select {links} from {ends} where {is_sent} order by all")
        if tuple(line) in rows
    ]
