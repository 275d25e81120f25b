"""Measures the benchmark results: `python tests/benchmark/run.py [part ...]`."""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_markdown_cell

sys.path.insert(0, str(Path(__file__).parents[2]))  # ahead of any installed copy
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from export_helpers import write_notebook
from notebook_runner import (
    NOTEBOOK_PATH,
    ROOT,
    count_rejections,
    get_cell_sources,
    read_notebook,
)
from oracle import compute_exact_fit

from hw1_utils import fit_polynomial

PLAIN_SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np
x = np.linspace(-np.pi, np.pi, 21)
rng = np.random.default_rng(0)
fits = np.array([
    [np.polyval(np.polyfit(x, rng.normal(np.sin(x), 0.5), d), x) for _ in range(TRIALS)]
    for d in range(10)
])
mu, sigma = np.mean(fits, axis=1), np.std(fits, axis=1)
bias2, variance = np.mean((mu - np.sin(x)) ** 2, axis=1), np.mean(sigma**2, axis=1)
for band in (False, True):
    fig, axes = plt.subplots(2, 5, figsize=(15, 6))
    for d, ax in enumerate(axes.flat):
        ax.plot(x, mu[d] if band else fits[d].T)
        ax.plot(x, np.sin(x), "k", label="true")
        ax.set(title=f"degree = {d}", ylim=(-1.5, 1.5))
        if band:
            ax.fill_between(x, mu[d] - sigma[d], mu[d] + sigma[d], alpha=0.3)
    if band:
        axes[0, 0].legend()
    plt.show()
fig, axes = plt.subplots(1, 3, figsize=(15, 4))
for ax, heights in zip(axes, (bias2, variance, bias2 + variance)):
    ax.bar(range(10), heights)
plt.show()
"""


def measure_median_times(*jobs, round_count):
    """Return the median seconds of each job, interleaved so all see the same load."""
    seconds = np.empty((round_count, len(jobs)))
    for round_index, job_index in np.ndindex(seconds.shape):
        start = time.perf_counter()
        jobs[job_index]()
        seconds[round_index, job_index] = time.perf_counter() - start
    return np.median(seconds, axis=0)


def print_timing_comparison(label, candidate_seconds, baseline_seconds, goal):
    candidate_ms, baseline_ms = 1000 * candidate_seconds, 1000 * baseline_seconds
    ratio = f"{baseline_ms / candidate_ms:.2f}x (goal {goal}x)"
    print(
        f"{label:<56}{candidate_ms:>9.1f} ms against {baseline_ms:>8.1f} ms   {ratio}",
        flush=True,
    )


def fit_with_hw1_utils(x, y):
    for degree in range(10):
        fit_polynomial(x, y, degree).predict(x)


def fit_with_polyfit_loop(x, y):
    for degree in range(10):
        for row in y:
            np.polyval(np.polyfit(x, row, degree), x)


def fit_with_batched_polyfit(x, y):
    for degree in range(10):
        np.vander(x, degree + 1) @ np.polyfit(x, y.T, degree)


def make_command_runner(directory, *arguments):
    """Return a function that runs `python -m` with `arguments` in `directory`."""
    command = [sys.executable, "-m", *map(str, arguments)]
    return partial(
        subprocess.run, command, cwd=directory, check=True, capture_output=True
    )


def make_nbconvert_runner(path, exporter_name, *options):
    return make_command_runner(
        path.parent, "nbconvert", "--to", exporter_name, *options, path
    )


def measure_accuracy(directory):
    """Print the worst fit error over noise, a zigzag and a step, at several sizes."""
    rng = np.random.default_rng(1)
    for degree in (9, 20, 30, 40):
        errors = []
        for points in (degree + 1, degree + 2, 2 * degree + 1, 201):
            x = np.arange(points)
            for y in [
                *rng.normal(size=(8, points)),
                (-1) ** x,
                np.sign(x - points / 3),
            ]:
                expected = compute_exact_fit(range(points), y, degree)[1].astype(float)
                actual = fit_polynomial(x, y, degree).predict(x)
                errors.append(abs(actual - expected).max() / abs(y).max())
        print(f"degree {degree}: {max(errors):.0e} of the largest |y|", flush=True)


def time_fitting(directory):
    cases = [(21, 100, fit_with_polyfit_loop, 15)]
    for points, trials in [(21, 100_000), (33, 60_000)]:
        cases.append((points, trials, fit_with_batched_polyfit, 8))
    for points, trials in [(67, 30_000), (201, 10_000), (701, 3_000), (2_001, 1_000)]:
        cases.append((points, trials, fit_with_batched_polyfit, 3))
    for points, trials, baseline, goal in cases:
        x = np.linspace(-np.pi, np.pi, points)
        y = np.random.default_rng(0).normal(np.sin(x), 0.5, (trials, points))
        label = f"fit {points:,} x {trials:,} / {baseline.__name__}"
        jobs = partial(fit_with_hw1_utils, x, y), partial(baseline, x, y)
        seconds = measure_median_times(*jobs, round_count=15)
        print_timing_comparison(label, *seconds, goal)


def time_notebook(directory):
    """Time both sizes in the same rounds, so that they are comparable too."""
    goals_by_trials = {100: 0.8, 10_000: 7}
    paths = []
    for trials in goals_by_trials:
        cells = map(new_code_cell, get_cell_sources(N_TRIALS=trials))
        plain_cell = new_code_cell(PLAIN_SOLUTION.replace("TRIALS", str(trials)))
        paths.append(write_notebook(directory / f"ours_{trials}.ipynb", *cells))
        paths.append(write_notebook(directory / f"plain_{trials}.ipynb", plain_cell))
    jobs = (make_nbconvert_runner(path, "notebook", "--execute") for path in paths)
    seconds = measure_median_times(*jobs, round_count=11).reshape(-1, 2)
    for (trials, goal), pair in zip(goals_by_trials.items(), seconds, strict=True):
        print_timing_comparison(f"notebook, {trials:,} trials / plain", *pair, goal)


def time_exports(label, path, *options, round_count):
    formats = ("notebook", "offline-html", "offline-pdf")
    jobs = (
        make_nbconvert_runner(path, exporter_name, *options)
        for exporter_name in formats
    )
    base, html, pdf = measure_median_times(*jobs, round_count=round_count)
    print(
        f"{label:<32}--to notebook {base:.2f} s, "
        f"HTML {html:.2f} s ({html / base - 1:+.0%}), "
        f"PDF {pdf:.2f} s ({pdf / base - 1:+.0%})",
        flush=True,
    )


def time_export(directory):
    """Time the README's export commands, whose goals are +15% and +20%."""
    path = write_notebook(directory / NOTEBOOK_PATH.name, *read_notebook().cells)
    time_exports("the notebook, executed", path, "--execute", round_count=21)


def time_formulas(directory):
    lecture = Path(__file__).with_name("lecture.md").read_text()
    pages = {"the lecture page": lecture}
    for count in (100, 1_000, 4_000):  # all different, so that no cache can help
        lines = (rf"Let $\hat w_{{{i}}} = \frac{{x^2}}{{{i}}}$." for i in range(count))
        pages[f"{count:,} formulas"] = "\n\n".join(lines)
    for label, text in pages.items():
        path = write_notebook(directory / "page.ipynb", new_markdown_cell(text))
        time_exports(label, path, round_count=5)


def time_tests(directory):
    path = write_notebook(directory / NOTEBOOK_PATH.name, *read_notebook().cells)
    run_all = make_nbconvert_runner(path, "notebook", "--execute")
    nbval = make_command_runner(ROOT, "pytest", "--nbval", path.name)
    run_seconds, nbval_seconds, test_seconds = measure_median_times(
        run_all, nbval, make_command_runner(ROOT, "pytest", "--nbval"), round_count=3
    )
    print(f"Run All {run_seconds:.1f} s, nbval on the notebook {nbval_seconds:.1f} s")
    ratio = test_seconds / run_seconds
    print(f"the test command: {test_seconds:.0f} s, or {ratio:.1f} runs (goal 8)")


def measure_limits(directory):
    """Print the time and the kernel's peak memory at the largest valid settings."""
    boundary_cases = [
        (21, 238_000, "range(10)"),
        (4, 1_250_000, "range(4)"),
        (31, 161_000, "range(31)"),
        (2_000, 2_500, "range(31)"),
    ]
    peak = "import resource; resource.getrusage(resource.RUSAGE_SELF).ru_maxrss"
    for points, trials, degrees in boundary_cases:
        cells = get_cell_sources(N_POINTS=points, N_TRIALS=trials, DEGREES=degrees)
        path = write_notebook(
            directory / "ours.ipynb", *map(new_code_cell, [*cells, peak])
        )
        (seconds,) = measure_median_times(
            make_nbconvert_runner(path, "notebook", "--execute", "--inplace"),
            round_count=1,
        )
        (kibibytes,) = nbformat.read(path, as_version=4).cells[-1].outputs
        gigabytes = int(kibibytes.data["text/plain"]) * 1024 / 1e9
        size = f"{points:,} x {trials:,}, degrees {degrees}"
        print(f"{size:<44}{seconds:5.0f} s, peak {gigabytes:.2f} GB", flush=True)


def measure_verdict(directory):
    high_bias = {"NOISE_STD": 0.001, "true_function": "np.sign", "N_TRIALS": 10}
    experiments = [
        (10_000, 1, {}),
        (10_000, 1, {"N_TRIALS": 2}),
        (5_000, 1, high_bias | {"N_POINTS": 61, "DEGREES": "range(31)"}),
        *((5_000, noise_factor, {}) for noise_factor in (0.9, 1.1, 0.95, 1.05)),
    ]
    for seeds, noise_factor, settings in experiments:
        count = count_rejections(range(seeds), noise_factor, **settings)
        print(
            f"No in {count} of {seeds}: noise x {noise_factor} {settings}", flush=True
        )

    def fit_scaled_targets(x, y, degree, factor):
        return fit_polynomial(x, factor * y, degree)

    for factor in (0.99, 0.999):
        with mock.patch(
            "hw1_utils.fit_polynomial", partial(fit_scaled_targets, factor=factor)
        ):
            print(f"No in {count_rejections(range(5_000))} of 5000: fits x {factor}")


PARTS = {
    "accuracy": measure_accuracy,
    "fitting": time_fitting,
    "notebook": time_notebook,
    "export": time_export,
    "formulas": time_formulas,
    "tests": time_tests,
    "limits": measure_limits,
    "verdict": measure_verdict,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as directory_name:
            shutil.copy(ROOT / "hw1_utils.py", directory_name)
            PARTS[part](Path(directory_name))
