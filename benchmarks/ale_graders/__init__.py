"""Sets our checks beside the hand-written graders of Agents' Last Exam, on made-up data. docs/ale.md has the method."""
