"""Closing a month: from sales to the bank, with its proofs, its exceptions and its journal."""
