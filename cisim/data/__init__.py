"""Datasets, generators, scaling and file formats."""
