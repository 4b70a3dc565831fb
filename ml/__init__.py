"""Rates a film from its script. Usable as a library: nothing here imports Django."""
