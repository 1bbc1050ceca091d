"""Other tools, set up to do the same jobs as fast as they can."""
