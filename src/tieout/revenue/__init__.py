"""The revenue reconciliation: typed tables become a ledger, and every output is a view of that ledger."""
