"""Standing teams: groups that keep meeting, and may share players."""
