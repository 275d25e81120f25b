"""Executes a notebook, or validates the outputs that it has saved."""
