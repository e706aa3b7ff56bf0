"""Readers of problems to solve: cities and items, from their own file formats or from tables."""
