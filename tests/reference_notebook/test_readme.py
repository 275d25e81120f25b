"""The README matches the reference notebook's results and the docs directory."""

import base64
import re

import pytest
from notebook_runner import (
    ROOT,
    read_notebook,
    run_notebook,
)

CELLS = {cell.id: cell for cell in read_notebook().cells}


README = " ".join((ROOT / "README.md").read_text().split())


@pytest.fixture(scope="module")
def results():
    return run_notebook()


def test_readme_numbers_and_figure_match_results(results):
    parts = results.mean_bias2[3], results.mean_variance[3], 0.25
    total = "bias² {:.4f} + variance {:.4f} + irreducible noise {}".format(*parts)
    assert f"degree {results.best_degree} is best" in README
    assert f"{total} add up to {sum(parts):.3f}" in README
    assert f"the test error is {results.test_error[3].mean():.3f}" in README
    assert f"standard error of {results.standard_errors[3]:.2f}." in README
    stack = base64.b64decode(CELLS["stack"].outputs[0].data["image/png"])
    is_same = (ROOT / "docs" / "decomposition.png").read_bytes() == stack
    assert is_same, "Save the notebook's stacked figure as docs/decomposition.png."


def test_readme_links_to_every_docs_page():
    links = set(re.findall(r"\]\((docs/[^)#]+)", README))
    assert links == {f"docs/{page.name}" for page in (ROOT / "docs").glob("[!.]*")}
