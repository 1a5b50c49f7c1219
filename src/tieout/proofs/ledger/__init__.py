"""The Ledger proof: our balances against the trial balance of the accounting package."""
