"""Networks of neurons in layers."""
