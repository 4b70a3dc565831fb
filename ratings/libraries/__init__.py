"""Rates media libraries, and writes the ratings back."""
