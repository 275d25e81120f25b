"""Converts cells to sanitized HTML trees, with images and formulas embedded."""
