"""What an operator needs to keep a site well: a check-up, logs, metrics, the queues, and backups."""
