"""The double-entry books: the runner, and the SQL of revenue's rules, the posting rules and the checks."""
