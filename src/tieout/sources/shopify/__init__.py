"""A Shopify shop's exports, and those of Shopify Payments."""
