"""Bank statements in any format. Each line counts once, however many files show it."""
