"""Reusable plots. They describe pictures as plain marks, so the worker thread can build them."""
