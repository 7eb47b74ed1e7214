"""The harness's run folders: AGENT/MODEL/TASK/vINDEX/YYYYMMDD_HHMMSS/."""
