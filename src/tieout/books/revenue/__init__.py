"""Revenue's rules, totals, flags and checks. They are one text for DuckDB and Spark."""
