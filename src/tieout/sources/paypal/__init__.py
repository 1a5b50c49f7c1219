"""PayPal's downloads."""
