"""The gates' actions over HTTP. Each calls the domain function that its page calls."""
