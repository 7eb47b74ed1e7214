"""Running agents here, and looking at what agents did."""
