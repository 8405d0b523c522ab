"""What the path of a file tells: its name, its date and the address of its media."""
