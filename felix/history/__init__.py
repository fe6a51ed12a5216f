"""Polars frames over recorded runs."""
