"""What the signed closes knew of each sale's tax and gift cards, so that a later refund can take its share."""

from tieout.books.runner import Runner
from tieout.books.splits import SIGNED_TERMS, SPLITS
from tieout.closing.files import SALE_TERMS, SPLIT_CHANGES
from tieout.closing.prior.kept_rows import kept_rows, with_kept_paths
from tieout.closing.prior.predecessors import Predecessors
from tieout.engines.sql import sql_file


def open_signed_splits(comparison: Runner, before: Predecessors) -> None:
    """Make `signed_splits`, `signed_terms`, `put_away_entries` and `renamed_entries`."""
    if closes := before.with_books:
        changes = f"select * exclude (nth) from {with_kept_paths(SPLIT_CHANGES, *closes)}"
        comparison.engine.create_table(
            "signed_splits", sql_file(__package__, "sql/carried/signed_splits", changes=changes)
        )
        comparison.provide("signed_terms", f"from {kept_rows(SALE_TERMS, *closes)}")
    else:
        comparison.provide_nothing(signed_splits=SPLITS, signed_terms=SIGNED_TERMS)
    for name in "put_away_entries", "renamed_entries":
        comparison.provide(name, comparison.query(name))
