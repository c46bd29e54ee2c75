"""The words that every other folder shares: time, table shapes, limits, errors and progress."""

VERSION = "0.1.0"
