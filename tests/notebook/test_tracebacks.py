"""The kernel of this environment prints readable tracebacks."""

from nbclient import NotebookClient
from nbconvert.filters import strip_ansi
from nbformat.v4 import new_code_cell, new_notebook

CELL_LINE = 'print("x", my_module.divide(1, 0))'
FILE_LINE = 'return float("1.5") * numerator / denominator'


def test_traceback_contains_source_lines_verbatim(tmp_path):
    module_source = f"def divide(numerator, denominator):\n    {FILE_LINE}"
    (tmp_path / "my_module.py").write_text(module_source)
    cell = new_code_cell(f"import my_module\n{CELL_LINE}")
    client = NotebookClient(new_notebook(cells=[cell]), allow_errors=True)
    (error,) = client.execute(cwd=tmp_path).cells[0].outputs
    traceback = strip_ansi("\n".join(error.traceback))
    assert CELL_LINE in traceback
    assert FILE_LINE in traceback
