"""Stripe's exports."""
