"""The operator's pages for the pool, and everybody's for its releases."""
