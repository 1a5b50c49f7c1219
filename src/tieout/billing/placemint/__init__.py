"""Transport to Placemint: tokens, retries, pacing and paging. It knows nothing of billing."""
