"""cisim: a debugger for learning algorithms. Importing it loads no Qt."""

from cisim.api import Run, load, start
from cisim.data.dataset import Dataset
from cisim.errors import Problem

__version__ = "0.1.0"
__all__ = ["Dataset", "Problem", "Run", "load", "start"]
