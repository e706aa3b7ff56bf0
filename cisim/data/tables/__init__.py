"""Users' tables in and out.

A format (`delimited`, `arff`, `workbook`) yields records; `layout` finds the header and the rows among
them; `columns` gives each column a kind; `roles` picks a target and features; `encoding` makes numbers.
"""

from cisim.data.tables.columns import Column
from cisim.data.tables.grid import ReadOptions
from cisim.data.tables.matching import inputs_for
from cisim.data.tables.reading import parse_table, read_table
from cisim.data.tables.table import Table
from cisim.data.tables.writing import write_csv, write_dataset

__all__ = ["Column", "ReadOptions", "Table", "inputs_for", "parse_table", "read_table", "write_csv", "write_dataset"]
