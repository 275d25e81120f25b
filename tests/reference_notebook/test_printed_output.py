"""The reference notebook's stored cells and PDF show all its code and results."""

import io
import re

import numpy as np
import pytest
from export_helpers import extract_pdf_text, remove_whitespace
from nbconvert.exporters import get_exporter
from notebook_runner import (
    NOTEBOOK_PATH,
    get_cell_sources,
    read_notebook,
    run_notebook,
)
from numpy.testing import assert_allclose
from oracle import compute_exact_bias2_and_variance
from pypdf import PdfReader

CELLS = {cell.id: cell for cell in read_notebook().cells}


@pytest.fixture(scope="module")
def results():
    return run_notebook()


def parse_output_numbers(cell_id):
    text = "".join(output.get("text", "") for output in CELLS[cell_id].outputs)
    return [float(n) for n in re.findall(r"(?<![\w.])-?\d[\d.e-]*\b", text)]


def test_notebook_has_no_hidden_cells_or_stderr():
    for cell in CELLS.values():
        assert "hide-input" not in cell.metadata.get("tags", [])
        assert not cell.metadata.get("jupyter", {}).get("source_hidden")
        assert all(output.get("name") != "stderr" for output in cell.get("outputs", []))
    code = " ".join(get_cell_sources())
    for required_call in (
        "rng.normal(",
        "np.mean(",
        "np.std(",
        ".fill_between(",
        ".bar(",
    ):
        assert required_call in code


def test_no_cell_has_nbval_skip_marker():
    for cell in CELLS.values():
        assert cell.cell_type != "code" or cell.execution_count
        source_and_metadata = f"{cell.source} {cell.metadata}"
        assert not re.search(
            "(?i)nbval[-_]|pytest.validate|raises.exception", source_and_metadata
        )


def get_output_lines(cell_id):
    return "".join(output.text for output in CELLS[cell_id].outputs).splitlines()


def test_printed_tables_match_computed_values(results):
    rows = {
        "by hand": results.weights[3][0],
        "hw1_utils": results.weights[3][0],
        "μ": results.mu[3][:5],
        "σ": results.sigma[3][:5],
        "bias²": results.bias2[3][:5],
        "variance": results.variance[3][:5],
    }
    for line in get_output_lines("by-hand")[1:] + get_output_lines("glimpse")[1:]:
        numbers = np.array(line[9:].split(), float)
        assert_allclose(numbers, rows.pop(line[:9].strip()), rtol=0.005)
    assert not rows

    exact = compute_exact_bias2_and_variance(results.y_true, 0.5, results.degrees)
    b, v = (np.array([values[d].mean() for d in results.degrees]) for values in exact)
    columns = {
        "degree": results.degrees,
        "bias²": results.mean_bias2,
        "exact B": b,
        "variance": results.mean_variance,
        "exact V": v,
        "sum": results.mean_sum,
        "B + V": b + v,
        "sum + s²": results.mean_sum + 0.25,
        "test err": results.mean_test_error,
    }
    headings, *lines = get_output_lines("table")
    assert headings.split() == " ".join(columns).split()
    assert_allclose(np.loadtxt(lines).T, [*columns.values()], rtol=0.005)


def test_printed_summaries_match_settings_and_results(results):
    assert parse_output_numbers("experiment") == [100, 21, 0.5, *range(10)]
    assert parse_output_numbers("glimpse")[:2] == [3, 21]
    assert parse_output_numbers("verdict") == [
        100,
        21,
        0.5,
        0.5 / 100,
        round(4 * 0.5 / np.sqrt(2100), 4),
    ]
    errors = [np.sqrt(results.test_error[d].var(ddof=1) / 100) for d in results.degrees]
    expected = [errors[3], 3, max(errors)]
    assert parse_output_numbers("standard-error") == pytest.approx(expected, rel=0.005)
    assert parse_output_numbers("best-degree") == [3, 3]


def test_pdf_contains_all_code_and_figures():
    pdf, _ = get_exporter("offline-pdf")().from_filename(str(NOTEBOOK_PATH))
    document = PdfReader(io.BytesIO(pdf))
    text = extract_pdf_text(document)
    for cell in CELLS.values():
        assert cell.cell_type != "code" or remove_whitespace(cell.source) in text
    figures = [len(page.images) for page in document.pages]
    assert sum(figures) == 6
    assert sum(figures[:2]) > 0
