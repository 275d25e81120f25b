"""Extracts the plotted data from Matplotlib axes, ignoring their style."""

import numpy as np
from matplotlib.container import BarContainer


def get_line_data(ax):
    return [line.get_xydata() for line in ax.lines]


def get_bar_data(ax):
    """Return an array for each bar container, with rows of (center, bottom, height)."""
    return [
        np.array(
            [(bar.get_center()[0], bar.get_y(), bar.get_height()) for bar in group]
        )
        for group in ax.containers
        if isinstance(group, BarContainer)
    ]


def get_fill_vertices(ax):
    paths = [*band.get_paths() for band in ax.collections]
    return {tuple(vertex) for path in paths for vertex in path.vertices}


def get_plot_data(figures):
    panels = [*figure.axes for figure in figures]
    return [
        (
            [series.tolist() for series in get_line_data(ax) + get_bar_data(ax)],
            get_fill_vertices(ax),
        )
        for ax in panels
    ]


def contains_series(all_series, *columns):
    """Return True if one of `all_series` has `columns`, up to round-off."""
    expected = np.column_stack(np.broadcast_arrays(*columns))
    return any(
        series.shape == expected.shape and np.allclose(series, expected, 1e-9, 1e-12)
        for series in all_series
    )
