"""Fitting by descent and by least squares."""
