"""Stored scripts, model inputs, and the selection of predictions."""
