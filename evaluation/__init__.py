"""Grades an agent's work against a task. A plain library: paths and values in, values out."""
