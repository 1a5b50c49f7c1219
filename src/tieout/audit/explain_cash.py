"""A payment's way to the bank, and a payout's or a bank line's way back to its payments, from a close's own files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.audit.explain_revenue import Record, RevenueExplainer
from tieout.audit.saved import named, records
from tieout.audit.saved_close import SavedClose
from tieout.books.steps import steps_of_the_books
from tieout.engines.duck import Duck
from tieout.engines.sql import literal, literals
from tieout.errors import MAX_SHOWN
from tieout.model.cash_kinds import BANK_LINE, CASH_KINDS, FEE, PAYOUT
from tieout.model.keys import digest_sql
from tieout.model.kinds import KINDS
from tieout.money import amount_in, as_written, total
from tieout.outputs.model import Explanation, counted

_OF_A_ROW = named("kind id day amount currency") | {"customer": "canonical_customer_id"} | named("file line")
_OF_ITS_WAY = named("payout payout_day payout_at bank_account bank_day bank_at")
_CASH_ID = "coalesce(cash_id, id)"
_IN_ORDER = "order by account_day, file, line, kind = 'fees', id"


class CloseExplainer:
    def __init__(self, engine: Duck, close: SavedClose) -> None:
        self._engine, self._close, self._revenue = engine, close, RevenueExplainer(engine, close)
        engine.create_view("saved_movements", close.movements())
        engine.create_view("trails", steps_of_the_books()["trails"].query({}))

    def explain(self, id: str) -> list[Explanation]:
        """`id` may also be the `file:line` of a row, or an exception's key."""
        is_meant = f"{literal(id)} in (id, cash_id, payout_id, order_id)"
        if location := re.fullmatch("(?:sources/)?(.+):([0-9]{1,12})", id):
            is_meant += f" or (file = {literal(location[1])} and line = {int(location[2])})"
        key = f"'bank_line-' || {digest_sql('account', 'id')}"
        meant = records(self._engine, {"key": key} | named("kind account id"), f"saved_movements where {is_meant}")
        meant.sort(key=lambda row: (list(CASH_KINDS).index(row["kind"]), row["account"], row["id"]))
        ids = dict.fromkeys([id, *[row["id"] for row in meant if row["kind"] in KINDS][:MAX_SHOWN]])
        found = [explanation for its_id in ids for explanation in self._with_their_ways(its_id)]
        for row in meant:
            if row["kind"] not in KINDS and not (row["kind"] == FEE.name and len(meant) > 1):
                found.append(self._cash(row))
        return [*self._open_invoice(id), *found, *self._exception(id)]

    def _with_their_ways(self, id: str) -> Iterator[Explanation]:
        """A payment, refund or chargeback goes on to its fee, payout and bank line. A customer's is one period's."""
        found = self._revenue.explain(id)
        ways = self._ways(id) if any(f"{explanation.kind}s" in KINDS for explanation in found) else {}
        for explanation in found:
            if way := ways.get((f"{explanation.kind}s", explanation.facts.get("file"), explanation.facts.get("line"))):
                facts = {name: fact for name, fact in way.items() if name != "moves_balance"}
                words = _way_in_words(facts) if way["moves_balance"] else ""
                explanation = replace(
                    explanation, summary=f"{explanation.summary} {words}".strip(), facts=explanation.facts | facts
                )
            elif explanation.kind == "customer":
                explanation = replace(
                    explanation, summary=f"{explanation.summary} That is in the close of {self._close.period}."
                )
            yield explanation

    def _ways(self, id: str) -> dict[tuple[str, str | None, int | None], Record]:
        """For each row with this id, by its kind, file and line."""
        columns = named("kind file line account moves_balance") | {"cash_id": _CASH_ID} | _OF_ITS_WAY
        its_rows = records(self._engine, columns, f"trails where id = {literal(id)}")
        is_its_fee = f"kind = '{FEE.name}' and id in (select {_CASH_ID} from saved_movements where id = {literal(id)})"
        query = f"select file, line, id, -amount, currency from saved_movements where {is_its_fee}"
        fees = {(file, line, fee_id): money for file, line, fee_id, *money in self._engine.rows(query)}
        ways: dict[tuple[str, str | None, int | None], Record] = {}
        for way in its_rows:
            kind, file, line, cash_id = map(way.pop, ("kind", "file", "line", "cash_id"))
            if fee := fees.get((file, line, cash_id)):
                way["fee"] = as_written(*fee)
            ways.setdefault((kind, file, line), way)
        return ways

    def _cash(self, row: Record) -> Explanation:
        facts = self._facts(row["kind"], row["account"], row["id"])
        money = amount_in(abs(facts["amount"]), facts["currency"])
        if row["kind"] == PAYOUT.name:
            return self._payout(facts, money)
        if row["kind"] == BANK_LINE.name:
            return self._bank_line(facts | {"key": row["key"]}, money)
        summary = f"{CASH_KINDS[row['kind']].title}: {money} {_direction(facts)} {facts['account']}."
        way = _way_in_words(facts) if facts["payout"] else ""
        return Explanation("movement", row["id"], f"{summary} {way}".strip(), _without_pair(facts))

    def _payout(self, facts: Record, money: str) -> Explanation:
        rows = self._contents(facts["account"], facts["payout"])
        summary = f"{money} left {facts['account']} on {facts['day']}. {_arrival_in_words(facts)} {_sum_in_words(rows)}"
        shown = {name: fact for name, fact in _without_pair(facts).items() if not name.startswith("payout")}
        shown |= {"amount": -facts["amount"], "value": facts["value"] and -facts["value"]}
        return Explanation("payout", facts["payout"], summary, shown | self._close.payout(self._engine, facts), rows)

    def _bank_line(self, facts: Record, money: str) -> Explanation:
        summary, rows = f"{money} {_direction(facts)} {facts['account']} on {facts['day']}.", []
        if facts["paired_kind"]:
            other = self._facts(facts["paired_kind"], facts["paired_account"], facts["paired_id"])
            location = f"{other['file']}:{other['line']}"
            if facts["paired_kind"] == PAYOUT.name:
                facts |= {name: other[name] for name in ("payout", "payout_day", "payout_at")}
                rows = self._contents(other["account"], other["payout"])
                summary += f" It is the payout {other['payout']} of {other['account']}. {_sum_in_words(rows)}"
            else:
                summary += (
                    f" It moved between your own accounts: the other side is in {other['account']}, at {location}."
                )
        else:
            is_on_it = f"file = {literal(facts['file'])} and line = {facts['line']} and kind in {literals(KINDS)}"
            rows = self._rows(f"{is_on_it} and cash_id = {literal(facts['id'])}", named("order_id"))
            summary += f" It is {counted(len(rows), 'payment')} of invoices." if rows else " It is not a payout."
        return Explanation("bank line", f"{facts['file']}:{facts['line']}", summary, _without_pair(facts), rows)

    def _open_invoice(self, number: str) -> Iterator[Explanation]:
        for facts in self._close.debts(self._engine, number):
            summary = f"{amount_in(facts['owed'], facts['currency'])} was open at the period's end."
            yield Explanation("invoice", number, summary, facts)

    def _exception(self, key: str) -> Iterator[Explanation]:
        for facts in self._close.exceptions_with_key(self._engine, key):
            yield Explanation("exception", key, facts.pop("what"), facts, self._close.candidates_for(key))

    def _facts(self, kind: str, account: str, id: str) -> Record:
        columns = named("account id day amount currency value party text reference file line") | _OF_ITS_WAY
        columns |= named("paired_kind paired_account paired_id")
        is_its = f"kind = {literal(kind)} and account = {literal(account)} and id = {literal(id)}"
        return _as_written(records(self._engine, columns, f"trails where {is_its}")[0])

    def _contents(self, account: str, payout: str) -> list[Record]:
        is_itself = f"kind = '{PAYOUT.name}' and payout_id is not distinct from paid_in"
        return self._rows(f"account = {literal(account)} and paid_in = {literal(payout)} and not ({is_itself})", {})

    def _rows(self, condition: str, more_columns: dict[str, str]) -> list[Record]:
        rows = records(self._engine, _OF_A_ROW | more_columns, f"saved_movements where {condition} {_IN_ORDER}")
        return list(map(_as_written, rows))


def _way_in_words(way: Record) -> str:
    if not way["payout"]:
        return f"The export of {way['account']} names no payout for it."
    if not way["payout_day"]:
        return f"It is in the payout {way['payout']}, which no export has a row for."
    return f"It is in the payout {way['payout']} of {way['payout_day']}. {_arrival_in_words(way)}"


def _arrival_in_words(way: Record) -> str:
    if not way["bank_at"]:
        return "No bank statement shows that payout."
    return f"That reached {way['bank_account']} on {way['bank_day']}, at {way['bank_at']}."


def _sum_in_words(rows: list[Record]) -> str:
    if not rows:
        return "No export itemises it."
    amount = amount_in(total(row["amount"] for row in rows), rows[0]["currency"])
    return f"It holds {counted(len(rows), 'transaction')}, of {amount} in all."


def _direction(facts: Record) -> str:
    return "went out of" if facts["amount"] < 0 else "came into"


def _without_pair(facts: Record) -> Record:
    return {name: fact for name, fact in facts.items() if not name.startswith("paired_")}


def _as_written(row: Record) -> Record:
    return row | {"amount": as_written(row["amount"], row["currency"])}
