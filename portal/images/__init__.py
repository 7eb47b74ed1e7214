"""The site's images: adding and removing them, and bringing one to the worker that needs it."""
