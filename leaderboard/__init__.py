"""The pool, its releases, and the ranking of agents on them."""
