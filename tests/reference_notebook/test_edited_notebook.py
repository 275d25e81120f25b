"""The README's test command passes on a notebook that a student has edited."""

import shutil
import subprocess
import sys

import nbformat
from notebook_runner import NOTEBOOK_PATH, ROOT, read_notebook, substitute_user_hw1

MY_HW1 = """
import matplotlib.pyplot as plt
import numpy as np

def fit(x, y, degree):
    return np.polyfit(x.ravel(), y.ravel(), degree)

def predict(x, w):
    return np.polyval(w, x)

plt.plot([1, 2, 3])
plt.show()
"""
EDITS = {
    "settings": ("np.sin", "np.cos"),
    "bars": ("plt.show()", "plt.tight_layout()\nplt.show()"),
    "fits": ("plt.show()", "panels[0].set_ylim(-2, 2)\nplt.show()"),
}


def test_edited_notebook_passes_tests_after_reexecution(tmp_path):
    shutil.copytree(ROOT / "tests", tmp_path / "tests")
    for name in ("pyproject.toml", "hw1_utils.py"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "my_hw1.py").write_text(MY_HW1)
    notebook = read_notebook()
    cells = {cell.id: cell for cell in notebook.cells}
    cells["experiment"].source = substitute_user_hw1(cells["experiment"].source)
    for name, (old, new) in EDITS.items():
        assert old in cells[name].source
        cells[name].source = cells[name].source.replace(old, new)
    nbformat.write(notebook, tmp_path / NOTEBOOK_PATH.name)

    refresh = ["nbconvert", "--execute", "--inplace", NOTEBOOK_PATH.name]
    for command in (refresh, ["pytest", "--nbval", "--exitfirst"]):
        arguments = [sys.executable, "-m", *command]
        result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert "tests/reference_notebook" not in result.stdout
