"""The formats of the open harness of Agents' Last Exam (rdi-berkeley/agents-last-exam)."""
