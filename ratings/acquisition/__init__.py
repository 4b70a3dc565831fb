"""Demand, scheduling, quotas, and fetching from sources."""
