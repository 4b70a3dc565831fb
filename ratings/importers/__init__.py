"""Bulk imports into the catalogue."""
