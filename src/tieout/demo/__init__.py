"""Both real jobs on one made-up company, with no credentials and no network."""
