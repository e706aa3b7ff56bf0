"""Single neurons and their learning rules."""
