"""The revenue reconciliation: six tables in, and the contract's four files out."""
