"""One part's text cells become typed columns, and each cell that cannot is reported."""

import re
from collections import Counter
from collections.abc import Callable

from tieout.engines import Engine
from tieout.engines.sql import literal, literals, lookup
from tieout.errors import RunError, shown
from tieout.tables.amount_column import MONEY, AmountColumn
from tieout.tables.amounts import CURRENCIES
from tieout.tables.dates import TIME
from tieout.tables.headers import paste
from tieout.tables.loading import Loading
from tieout.tables.part import Part, trimmed
from tieout.tables.schema import TABLES, Column

_TRUE, _FALSE = ("true", "t", "yes", "y", "1", "wahr", "vrai"), ("false", "f", "no", "n", "0", "falsch", "faux")
_NO_VALUE = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#NV", "#FORMULA!", "#MERGED!")
_NO_ID = ("NULL", "null", "\\N")
_WORD_BREAK = "[ _\u00a0-]+"
_WORDS = {"status": [word for schema in TABLES for word in schema.statuses], "currency": CURRENCIES}

Check = tuple[Column, str, Callable[[str], tuple[str, str]]]


def declare_words(engine: Engine) -> None:
    """Make the types `status_word` and `currency_word`, which typed columns have when all their words are familiar."""
    for kind, words in _WORDS.items():
        engine.declare_words(f"{kind}_word", words)


def status_word(text: str) -> str:
    return re.sub(_WORD_BREAK, "_", text.strip().lower())


def type_cells(loading: Loading, part: Part, name: str, number: int, *, keeps_time: bool = False) -> None:
    """Make `name`: the part's rows as `file`, `line`, `place` and each column of its schema. Dates are still text."""
    engine, settings, header, reading = loading.engine, loading.settings, part.header, part.reading
    present = [each for each in header.schema.columns if each.name in header.positions.keys() | settings.defaults]
    amounts = {each.name: AmountColumn(loading, part, each) for each in present if each.kind == "amount"}
    filled_in = [each.name for each in present if each.name in settings.defaults]

    def select(cells: str, padding: str, carried: str = "", *, is_compact: bool = False) -> str:
        # Three steps, so that each cell is trimmed once and matched once.
        texts, typed = ([carried] if carried else [] for _ in range(2))
        for column in present:
            at, each = header.positions.get(column.name), column.name
            text = "cast(null as varchar)" if at is None else trimmed(f"c{at}", padding)
            if each in filled_in:
                texts.append(f"{text} is null as {each}_is_default")
                typed.append(f"{each}_is_default")
                text = f"coalesce({text}, {literal(settings.defaults[each])})"
            texts.append(f"{text} as {each}_cell")
            if column.kind == "amount":
                typed.append(amounts[each].select())
            else:
                typed.append(f"{_typed(loading, part, column, keeps_time, is_compact)} as {each}")
        tested = ", ".join(["*", *(amount.test() for amount in amounts.values())])
        rows = f"(select {tested} from (select {', '.join(texts)} from {cells}) as cells) as tested"
        return f"select {', '.join(typed)} from {rows}"

    part.store(f"{name}_stored", number, select, loading.problems)
    nulls = [f"cast(null as {sql_type(each)}) as {each.name}" for each in header.schema.columns if each not in present]
    engine.create_view(cells := f"{name}_all", f"select {', '.join(['*', *nulls])} from {name}_stored")

    checks = [check for column in present for check in _checks(column, header.schema.name, column is present[0])]
    conditions = [check[1] for check in checks]
    conditions += [f"{each}_text is not null" for each in amounts] + [f"{each}_is_default" for each in filled_in]
    rows, *found = engine.count_rows(cells, ["true", *conditions])
    if rows != reading.rows:
        raise RunError(f"{reading.file} has {reading.rows:,} rows, but {rows:,} were loaded. Nothing was published.")
    counts = dict(zip(conditions, found, strict=True))
    for column, condition, describe in checks:
        if counts[condition]:
            loading.refuse(f"{cells} where {condition}", column.name, header.name_of(column.name), describe)
    reading.defaulted = {each: count for each in filled_in if (count := counts[f"{each}_is_default"])}

    values = {each.name: each.name for each in header.schema.columns}
    values |= {each.name: _boolean(each.name) for each in header.schema.of_kind("flag")}
    for each, amount in amounts.items():
        if counts[f"{each}_text is not null"]:
            amount.read_spellings(cells)
    marks, joins = {amount.mark for amount in amounts.values() if amount.mark}, ""
    for each, amount in amounts.items():
        value, join = amount.settle(cells, marks)
        amount.check_totals(f"{cells} {join}", value)
        values[each] = amount.in_major_units(f"{cells} {join}", value)
        values[amount.column.currency] = amount.currency(values[amount.column.currency])
        reading.decimal_mark = reading.decimal_mark or amount.mark
        joins += f" {join}"
    columns = ", ".join(f"{value} as {each}" for each, value in values.items())
    (engine.create_table if joins.strip() else engine.create_view)(
        name, f"select file, line, place, {columns} from {cells}{joins}"
    )


def sql_type(column: Column) -> str:
    return f"{column.kind}_word" if column.kind in _WORDS else MONEY if column.kind == "amount" else "varchar"


def _typed(loading: Loading, part: Part, column: Column, keeps_time: bool, is_compact: bool) -> str:
    text = f"{column.name}_cell"
    if column.kind == "date" and not keeps_time:
        return f"regexp_replace({text}, {literal(TIME)}, '')"
    if column.kind not in ("status", "currency", "flag"):
        return text
    meanings = {"canceled": "cancelled"} if column.kind == "status" else {}
    if column.kind == "status":
        meanings |= {status_word(word): ours for ours, words in loading.settings.statuses.items() for word in words}
        word = f"regexp_replace(lower({text}), {literal(_WORD_BREAK)}, '_', 'g')"
    else:
        word = f"{'upper' if column.kind == 'currency' else 'lower'}({text})"
    # The words of the first rows are translated here, once, so that few rows need the slow expression.
    at = part.header.positions.get(column.name, len(part.header.names))
    sample = Counter(row[at] for row in part.sample if at < len(row) and row[at] and row[at].isascii())
    seen = [each for each, _ in sample.most_common(12)]
    usual = {each: each.upper() if column.kind == "currency" else each.lower() for each in seen}
    if column.kind == "status":
        usual = {each: meanings.get(status_word(each), status_word(each)) for each in seen}
    kind = sql_type(column) if is_compact else "varchar"
    cases = " ".join(f"when {literal(each)} then cast({literal(ours)} as {kind})" for each, ours in usual.items())
    others = f"cast({lookup(word, meanings, word)} as {kind})"
    return f"case {text} {cases} else {others} end" if cases else others


def _boolean(name: str) -> str:
    return f"case when {name} in {literals(_TRUE)} then true when {name} in {literals(_FALSE)} then false end"


def _checks(column: Column, table: str, is_key: bool) -> list[Check]:
    name = column.name
    checks: list[Check] = []

    def add(condition: str, found: str, remedy: str) -> None:
        checks.append((column, condition, lambda value: (found.format(shown(value)), remedy)))

    if column.filled:
        condition = f"{name} is null" + (f" and {name}_text is null" if column.kind == "amount" else "")
        default = f" {paste(table, 'defaults', {name: 'USD'})} (or the right code)" if column.kind == "currency" else ""
        add(condition, "is blank", "Fill it in, or remove the row." + ("" if is_key else default))
    if column.kind in ("id", "text"):
        words = _NO_VALUE + (_NO_ID if column.kind == "id" else ())
        add(f"{name} in {literals(words)}", "{} stands where a value is missing", "Type the value, or clear the cell.")
    if column.kind == "id":
        is_shortened = f"regexp_matches({name}, '^[0-9]([.,][0-9]+)?[Ee][+][0-9]+$')"
        condition = f"{name} < ':' and case when contains({name}, '+') then {is_shortened} end"
        add(condition, "{} is an id that a spreadsheet has shortened", "Export it again with this column as text.")
    if column.kind == "flag":
        add(f"{name} not in {literals(_TRUE + _FALSE)}", "{} is neither true nor false", "Write true or false.")
    return checks
