"""The commands that need no database. Each module has `main(arguments) -> int`."""
