"""DuckDB's SQL as Spark's. SQLGlot carries most of it, and our own types and macros are written out here."""

from typing import Any, ClassVar

import sqlglot
from sqlglot import exp
from sqlglot.generators.spark import SparkGenerator


class _Generator(SparkGenerator):
    # Each `with` stays in its own subquery, as Spark allows: two steps in one query may use the same name.
    EXPRESSIONS_WITHOUT_NESTED_CTES: ClassVar[set[Any]] = set()


def spark_sql(query: str) -> str:
    tree = sqlglot.parse_one(query, read="duckdb")
    for call in tree.find_all(exp.RegexpReplace):  # Java writes a group as $1.
        call.set("replacement", exp.Literal.string(call.args["replacement"].name.replace("\\", "$")))
    for cast in tree.find_all(exp.Cast):  # A type of declared words is plain text here.
        if cast.to.this == exp.DataType.Type.USERDEFINED:
            cast.set("to", exp.DataType.build("text"))
    for macro in list(tree.find_all(exp.Anonymous)):
        _write_out(macro)
    for step in tree.find_all(exp.CTE):
        step.set("materialized", None)
    return _Generator(dialect="spark", comments=False).generate(tree)


def _write_out(call: exp.Anonymous) -> None:
    match call.name:
        case "rounded_product":
            amount, rate, places = call.expressions
            call.replace(exp.Round(this=exp.Mul(this=amount, expression=rate), decimals=places))
        case "hash":
            call.set("this", "xxhash64")
        case "short_hash":
            call.set("this", "hash")
        case "repeated_fingerprints":
            (relation,), table = call.expressions, call.parent
            assert table
            query = f"select fingerprint from {relation.name} group by fingerprint having count(*) > 1"
            table.replace(exp.Subquery(this=sqlglot.parse_one(query), alias=table.args["alias"]))
