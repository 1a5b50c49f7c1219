"""The billing book: its rules, the store it is read into, and what is drawn from it."""
