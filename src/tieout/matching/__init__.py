"""Functions from rows to links: who is who, which line a payout arrived as, and what each receipt pays."""
