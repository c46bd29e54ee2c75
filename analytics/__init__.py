"""Graphs and arrays in, results out. No files, database or printing."""
