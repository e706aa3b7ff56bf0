"""Margins and capacity."""
