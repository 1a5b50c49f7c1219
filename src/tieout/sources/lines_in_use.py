"""The bank lines that decisions and signed closes name, and whose ids must therefore stay."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from tieout.engines.duck import Duck, numbered_parquet, parquet
from tieout.model.decisions import Decision
from tieout.model.keys import digest_in, digest_of


class LinesInUse:
    def __init__(self, engine: Duck, decisions: Sequence[Decision] = (), signed_movements: Sequence[Path] = ()) -> None:
        self._engine, self._signed_movements = engine, signed_movements
        self._digests, self._asked = _digests_in(decisions), set[str]()

    def would_answer_alike(self, decisions: Sequence[Decision]) -> bool:
        """Whether the files would have been read in just the same way under those decisions."""
        return self._asked.isdisjoint(self._digests ^ _digests_in(decisions))

    def has(self, account: str, currency: str, id_: str, amount: Decimal) -> bool:
        return self.is_decided(account, currency, id_, amount) or (account, id_) in self._signed

    def is_decided(self, account: str, currency: str, id_: str, amount: Decimal) -> bool:
        digests = {digest_of((account, id_), size, currency) for size in (amount, -amount)}
        self._asked |= digests
        return not digests.isdisjoint(self._digests)

    @cached_property
    def signed_accounts(self) -> set[str]:
        if not self._signed_movements:
            return set()
        rows = numbered_parquet(self._signed_movements, "nth")
        return {account for (account,) in self._engine.rows(f"select distinct account from {rows}")}

    @cached_property
    def _signed(self) -> set[tuple[str, str]]:
        """Only those with words in their ids, since no others are asked for."""
        found: set[tuple[str, str]] = set()
        for path in self._signed_movements:
            rows = f"select account, coalesce(cash_id, id) as id from {parquet(path)}"
            found.update(self._engine.rows(f"from ({rows}) where regexp_matches(id, '_[A-Z]{{3}}_.*[_~]')"))
        return found


def _digests_in(decisions: Sequence[Decision]) -> set[str]:
    return {digest_in(key) for decision in decisions for key in (decision.key, decision.to)}
