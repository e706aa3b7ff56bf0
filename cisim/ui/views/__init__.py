"""One view per algorithm, composed from the shared plots."""
