"""Storing, finding, editing and forgetting episodes."""
