"""Signing a close, keeping it, and the chain and register of signed closes."""
