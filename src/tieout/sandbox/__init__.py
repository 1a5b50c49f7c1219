"""A local Placemint, for the demo and the tests: a seeded tenant, a server, its faults, and an audit of conduct."""
