"""A desktop, and the 14 tools with which an agent uses one."""
