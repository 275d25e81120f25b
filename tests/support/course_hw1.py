"""A typical student's HW1: column vectors, and the normal equations."""

import numpy as np


def build_design_matrix(x, degree):
    return np.hstack([x**power for power in range(degree + 1)])


def fit(x, y, degree):
    X = build_design_matrix(x, degree)
    return np.linalg.inv(X.T @ X) @ X.T @ y


def predict(x, w):
    return build_design_matrix(x, len(w) - 1) @ w
