"""The algorithms, one folder per family. `registry` lists them."""
