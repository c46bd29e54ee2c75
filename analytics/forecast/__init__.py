"""Forecasts learnt from a world's own past: who leaves, which guilds fail, where a player belongs.

A `History` cut at the forecast's moment becomes a `Timeline`. That gives a `Snapshot` for each of
some earlier moments. Snapshots give `Signal`s, and what followed each one gives the labels.
"""
