"""Fuzzy sets and systems."""
