"""Figures, animations and sheets out of any tab.

A `page` is what is drawn, and `formats` turns it into PNG, SVG or PDF. `animation` draws a page for each of a range of
steps, `sheets` makes the rows of CSV files, and `exporter` offers them all in menus.
"""
