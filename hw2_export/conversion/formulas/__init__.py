"""Finds LaTeX formulas in text, and renders them as SVG."""
