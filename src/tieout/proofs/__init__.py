"""The books held against figures that others stated."""
