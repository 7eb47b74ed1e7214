"""Many task folders in our own format, which an operator brings into the gates as private tasks."""
