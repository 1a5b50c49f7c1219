"""One made-up firm, from its book to a signed month, with no credentials and no network."""
