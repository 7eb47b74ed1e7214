"""People, drafts, files and jobs: the first two gates, and the wiring of the site."""
