"""Renders HTML trees as a PDF, through Typst."""
