"""Reading and checking records."""
