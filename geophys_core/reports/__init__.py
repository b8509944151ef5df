"""Tables, run records and exported picks."""
