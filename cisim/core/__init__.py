"""The engine: parameters, the algorithm protocol, runs with their history, and experiment files."""
