"""The money itself: balances, payouts and their arrival, held against figures that others stated, and the journal."""
