"""Least squares in exact rational arithmetic."""

from fractions import Fraction
from functools import cache

import numpy as np


def get_error_bound(degree):
    """Return the documented bound for evenly spaced x, relative to the largest |y|."""
    bounds = {9: 1e-13, 20: 1e-10, 30: 1e-8, 40: 1e-5}
    return next(bound for max_degree, bound in bounds.items() if degree <= max_degree)


def to_fractions(values):
    return np.array([Fraction(v) for v in np.asarray(values).tolist()], dtype=object)


@cache
def compute_orthogonal_polynomials(x, degree):
    """Return (values at x, weights, squared norm) of each monic polynomial."""
    x = to_fractions(x)
    values, weights = to_fractions([1] * len(x)), to_fractions([1] + [0] * degree)
    polynomials = [(0, 0, 1)]
    for _ in range(degree + 1):
        previous_values, previous_weights, previous_norm = polynomials[-1]
        norm = values @ values
        polynomials.append((values, weights, norm))
        a, b = (x * values) @ values / norm, norm / previous_norm
        values = (x - a) * values - b * previous_values
        weights = np.roll(weights, 1) - a * weights - b * previous_weights
    return polynomials[1:]


def compute_exact_fit(x, y, degree):
    """Return the least-squares weights and the predictions at `x`, as fractions."""
    y, weights, predictions = to_fractions(y), 0, 0
    for values, powers, norm in compute_orthogonal_polynomials(tuple(x), degree):
        coefficient = values @ y / norm
        weights, predictions = (
            weights + coefficient * powers,
            predictions + coefficient * values,
        )
    return weights, predictions


def evaluate_exact_polynomial(weights, x):
    return np.polyval(weights[::-1], to_fractions(x)).astype(float)


def compute_exact_bias2_and_variance(y_true, noise_std, degrees):
    """Return the pointwise bias² and variance on an even grid, each by degree."""
    y, mean, leverage, bias2, variance = to_fractions(y_true), 0, 0, {}, {}
    basis = compute_orthogonal_polynomials(tuple(range(len(y))), max(degrees))
    for d, (values, _, norm) in enumerate(basis):
        mean, leverage = mean + values @ y / norm * values, leverage + values**2 / norm
        bias2[d] = (mean - y).astype(float) ** 2
        variance[d] = noise_std**2 * leverage.astype(float)
    return bias2, variance
