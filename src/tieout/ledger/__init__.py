"""Movements become a ledger that ties out: the kinds of money, and the SQL that judges, totals and checks them."""
