"""The ledger's exceptions as a person takes them up: one entry for each matter, with advice that fits its facts."""
