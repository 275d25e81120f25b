"""Renders HTML trees as one self-contained page."""
