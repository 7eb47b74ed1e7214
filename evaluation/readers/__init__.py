"""Readers of the files that people hand in. Each raises UnreadableFile with a sentence for a person."""
