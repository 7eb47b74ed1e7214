"""A harness's only way out: one run's gateway to the configured model, and to the desktop tools."""
