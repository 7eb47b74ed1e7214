"""What all API routes share: tokens, pages, rate limits and errors."""
