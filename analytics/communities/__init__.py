"""Finding communities, and following them from window to window."""
