"""Presence to groups: rows become sweeps, then visits, then cohorts, which are linked."""
