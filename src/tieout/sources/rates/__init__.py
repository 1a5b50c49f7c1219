"""Exchange rates, in our own layout or the ECB's."""
