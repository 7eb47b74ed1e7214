"""What the built-in agent can do, a module for each kind of tool."""
