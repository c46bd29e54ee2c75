"""Measurements of quality and speed, beside peers."""
