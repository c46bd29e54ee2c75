"""Files to clean tables, presence to groups, and the simulated world."""
