"""Least-squares polynomial fitting: the helpers that HW2 takes from HW1.

Data is one set, shape (n,), or one set per row, shape (sets, n). Lists, integers
and (n, 1) columns count as the flat array of the same numbers.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Legendre, Polynomial
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]
type Function = Callable[[Array], ArrayLike]
type Interval = tuple[float, float]


def _build_design_matrix(x: Array, interval: Interval, degree: int) -> Array:
    """Return a row for each x, with the Legendre polynomials up to `degree`.

    Like 1, x, x², ..., they are a basis of the polynomials of that degree. The powers
    give an ill-conditioned matrix, while these are nearly orthogonal on [-1, 1].
    """
    low, high = interval
    t = 2 * (x - low) / (high - low) - 1  # the interval becomes [-1, 1]
    return legvander(t, degree)


@dataclass
class PolynomialFit:
    """One fitted polynomial for each training set."""

    legendre_weights: Array  # one for each column of the design matrix
    interval: Interval
    degree: int

    def predict(self, x: ArrayLike) -> Array:
        """Return the fitted values in the shape of x, for each training set."""
        X = _build_design_matrix(_as_finite_array(x, "x"), self.interval, self.degree)
        if np.ndim(x) == 0:  # a single number has a single row
            X = X[0]
        values: Array = np.inner(self.legendre_weights, X)  # each set times each row
        return values

    @property
    def weights(self) -> Array:
        """Return the weights of 1, x, x², ..., for each training set."""
        # Row k is the kth Legendre polynomial, written out in powers of x.
        basis_change = np.zeros((self.degree + 1, self.degree + 1))
        for k in range(self.degree + 1):
            legendre = Legendre.basis(k, domain=self.interval)
            basis_change[k, : k + 1] = legendre.convert(kind=Polynomial).coef
        weights: Array = self.legendre_weights @ basis_change
        return weights


def fit_polynomial(x: ArrayLike, y: ArrayLike, degree: int) -> PolynomialFit:
    """Fit a polynomial to y, or to each row of y, by least squares."""
    x = _as_1d_array(x, "x")
    y = _as_finite_array(y, "y")
    degree = _as_integer(degree, "degree", minimum=0)
    _check_shapes(x, y, "x and y")
    unique_count = len(np.unique(x))
    if unique_count <= degree:
        raise ValueError(
            f"degree={degree} needs {degree + 1} distinct x values, got {unique_count}."
        )

    interval: Interval = (x.min(), x.max())
    if unique_count == 1:  # a width of 0 cannot be rescaled; any interval will do
        interval = (-1, 1)
    X = _build_design_matrix(x, interval, degree)

    # X = QR, where QᵀQ = I and R is square. That shortens the normal equations
    # XᵀXw = Xᵀy to Rw = Qᵀy. R's condition number is the square root of XᵀX's.
    Q, R = np.linalg.qr(X)
    condition_number = np.linalg.cond(R)  # the factor by which round-off can grow
    if condition_number > 1e10:  # fewer than 6 of a float's 16 digits would remain
        raise ValueError(
            f"degree={degree} is ill-conditioned on this x: the condition number is "
            f"{condition_number:.1e}, and the limit is 1e10. Use a lower degree, or "
            "more points that are evenly spaced."
        )
    legendre_weights = y @ Q @ np.linalg.inv(R).T  # R⁻¹Qᵀy, with each y as a row
    return PolynomialFit(legendre_weights, interval, degree)


def mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> Array:
    """Return the mean squared difference, one value per row."""
    y_true = _as_finite_array(y_true, "y_true")
    y_pred = _as_finite_array(y_pred, "y_pred")
    _check_shapes(y_true, y_pred, "y_true and y_pred")
    error: Array = np.mean((y_pred - y_true) ** 2, axis=-1)
    return error


def make_training_sets(
    true_function: Function,
    x: ArrayLike,
    noise_std: float,
    n_sets: int,
    rng: np.random.Generator,
) -> Array:
    """Return n_sets rows of true_function(x) plus independent Gaussian noise."""
    y = evaluate(true_function, x)
    n_sets = _as_integer(n_sets, "n_sets", minimum=1)
    if np.ndim(noise_std) > 0 or not 0 <= noise_std < np.inf:
        raise ValueError(f"noise_std must be a finite number >= 0, got {noise_std}.")
    if not isinstance(rng, np.random.Generator):
        raise TypeError(
            f"rng must be a Generator, such as np.random.default_rng(0), got {rng!r}."
        )

    # The noise needs four significant digits, and a mean rounds once for each set.
    max_abs_y = np.max(np.abs(y))
    rounding_error = np.finfo(float).eps * max_abs_y
    min_noise_std = (10_000 + n_sets) * rounding_error
    if 0 < noise_std < min_noise_std:
        raise ValueError(
            f"noise_std={noise_std:g} is below {min_noise_std:.3g}, the floating-point "
            f"resolution for a true_function that reaches {max_abs_y:.3g}. Use more "
            "noise, fewer sets or a smaller function."
        )
    return y + rng.normal(0, noise_std, (n_sets, len(y)))


def evaluate(true_function: Function, x: ArrayLike) -> Array:
    """Return true_function(x), checked to be one finite number for each x."""
    x = _as_1d_array(x, "x")
    if not callable(true_function):
        raise TypeError(
            f"true_function must be a function, such as np.sin, got {true_function!r}."
        )
    try:
        with np.errstate(all="ignore"):  # the check below gives a clearer message
            if isinstance(true_function, np.vectorize):
                # On an array, a first value of 0 would make the whole result integer.
                y: ArrayLike = [true_function(point) for point in x]
            else:
                y = true_function(x.copy())  # a copy, in case the function changes it
    except (TypeError, ValueError) as error:
        raise TypeError(_format_function_error(str(error))) from None

    is_scalar = np.ndim(y) == 0
    if is_scalar:
        y = np.full(len(x), y)
    y = _as_real_array(y, "true_function(x)")
    if y.shape != x.shape:
        raise ValueError(f"true_function(x) has shape {y.shape}, but x has {x.shape}.")
    if not np.isfinite(y).all():
        i = np.argmin(np.isfinite(y))  # the first False
        raise ValueError(
            f"true_function(x) must be finite, but is {y[i]} at x = {x[i]:g}."
        )
    if is_scalar:
        _check_constant(true_function, x, y[0])
    return y


# Input validation. Each error message names the invalid argument.


def _check_constant(true_function: Function, x: Array, value: float) -> None:
    """Raise ValueError if true_function's scalar result `value` depends on x."""
    for point in (x.min(), np.median(x), x.max()):
        if true_function(np.full_like(x, point)) != value:
            raise ValueError(
                f"true_function reduces all {len(x)} inputs to the scalar {value:g}, "
                "but must return one value for each. For example, write "
                "np.maximum(x, 0), not np.max(x, 0)."
            )


def _format_function_error(cause: str) -> str:
    """Return the message for true_function's exception text `cause`, with a remedy."""
    if "bitwise_xor" in cause or "for ^" in cause:
        return "true_function uses ^, which is XOR in Python: write x**2, not x^2."
    if "truth value" in cause or "scalar" in cause:
        return (
            "true_function must work on a whole array, as np.sin does: write np.where "
            f"in place of `if`, or use np.vectorize(f, otypes=[float]) ({cause})."
        )
    return f"true_function failed on an array of inputs: {cause}"


def _as_real_array(values: ArrayLike, name: str) -> Array:
    """Convert `values` to a float array, and flatten a column. Errors use `name`."""
    rows = values if isinstance(values, list | tuple) else [values]
    is_masked = any(np.ma.is_masked(row) for row in rows)
    if is_masked or np.iscomplexobj(values):  # a cast to float would discard either
        raise TypeError(f"{name} must be real numbers, not complex or masked ones.")
    array = np.atleast_1d(np.asarray(values, dtype=float))
    if array.size == 0:
        raise ValueError(f"{name} is empty.")
    if array.ndim == 2 and array.shape[1] == 1:  # a column
        return array[:, 0]
    return array


def _as_finite_array(values: ArrayLike, name: str) -> Array:
    array = _as_real_array(values, name)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but contains NaN or infinity.")
    return array


def _as_1d_array(values: ArrayLike, name: str) -> Array:
    array = _as_finite_array(values, name)
    if array.ndim > 1:
        raise ValueError(
            f"{name} has too many dimensions: expected 1, got shape {array.shape}."
        )
    return array


def _as_integer(value: float, name: str, minimum: int) -> int:
    is_integer = np.ndim(value) == 0 and value % 1 == 0  # also a float such as 1e4
    if not is_integer or value < minimum:
        raise ValueError(f"{name} must be an integer >= {minimum}, got {value}.")
    return int(value)


def _check_shapes(first: Array, second: Array, names: str) -> None:
    """Raise ValueError unless both arrays are 1D or 2D, and their sets pair up."""
    shapes = f"{first.shape}, {second.shape}"
    if first.ndim > 2 or second.ndim > 2:
        raise ValueError(
            f"{names} have too many dimensions: {shapes}. Pass one set per row."
        )
    if first.shape[-1] != second.shape[-1]:
        raise ValueError(f"{names} differ in length: {shapes}.")
    has_single_set = len(np.atleast_2d(first)) == 1 or len(np.atleast_2d(second)) == 1
    if first.shape != second.shape and not has_single_set:
        raise ValueError(f"{names} differ in the number of sets: {shapes}.")
