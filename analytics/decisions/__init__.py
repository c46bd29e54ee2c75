"""Whether what a studio did has worked, and whom to act on. docs/decisions.md has the methods."""
