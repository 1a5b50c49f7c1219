"""What the signed closes knew of each sale's tax and gift cards, so that a later refund can take its share."""

from tieout.books.runner import Runner
from tieout.books.splits import SIGNED_TERMS, SPLITS
from tieout.closing.files import SALE_TERMS, SPLIT_CHANGES
from tieout.closing.prior.predecessors import Predecessors
from tieout.closing.prior.signed_rows import with_kept_paths
from tieout.engines.duck import parquet
from tieout.engines.sql import sql_file


def open_signed_splits(comparison: Runner, before: Predecessors) -> None:
    """Make `signed_splits`, `signed_terms`, `put_away_entries` and `renamed_entries`."""
    if closes := before.with_books:
        changes = " union all by name ".join(f"from {with_kept_paths(close, SPLIT_CHANGES)}" for close in closes)
        terms = (
            f"select *, {nth} as nth from {parquet(close.unedited(SALE_TERMS))}" for nth, close in enumerate(closes)
        )
        comparison.engine.create_table(
            "signed_splits", sql_file(__package__, "sql/carried/signed_splits", changes=changes)
        )
        comparison.provide("signed_terms", " union all by name ".join(terms))
    else:
        comparison.provide_nothing(signed_splits=SPLITS, signed_terms=SIGNED_TERMS)
    for name in "put_away_entries", "renamed_entries":
        comparison.provide(name, comparison.query(name))
