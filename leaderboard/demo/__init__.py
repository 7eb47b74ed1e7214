"""The demo: example tasks taken through the real gates, and scripted agents to rank."""
