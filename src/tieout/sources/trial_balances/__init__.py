"""The trial balances of Xero and QuickBooks."""
