"""Forecasts learnt from a world's own past: who leaves, which guilds fail, where a player belongs.

A `History` cut at the forecast's moment becomes a `Timeline`. That gives a `Scene` for each of some
earlier moments, scenes give `Signal`s, and what followed each scene gives the labels.
"""
