"""The words that every other folder shares: time, table shapes, limits, errors and progress."""

VERSION = "0.3.0"

RESULTS_VERSION = "3"
"""Raised whenever a method gives other communities for the same ties. A stored run is continued
only if it has this version, so a release that changes no result keeps every run."""
