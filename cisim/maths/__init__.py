"""Small mathematical parts that several algorithms share."""
