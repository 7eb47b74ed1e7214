"""Plants flaws in sound tasks, and counts how many the audit finds and how often it warns of a sound task."""
