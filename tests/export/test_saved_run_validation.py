"""Without --execute, saved outputs are exported unless their run is invalid."""

import pytest
from export_helpers import export_html, extract_html_text, make_executed_cell
from nbformat.v4 import new_notebook, new_output

from hw2_export import ExportError, OfflineHTMLExporter

LONG_MESSAGE = "A whole sentence. " * 30 + "The last one."
ERROR = new_output(
    "error", ename="KeyError", evalue=LONG_MESSAGE, traceback=["\x1b[31mOops"]
)
OUTPUT = new_output("stream", text="out")


@pytest.mark.parametrize(
    ("counts", "cell_number"),
    [([None, None], 2), ([1, None], 3), ([3, 2], 2), ([1, 1], 2)],
)
def test_unexecuted_or_out_of_order_cell_raises(counts, cell_number):
    with pytest.raises(ExportError, match=f"^Cell {cell_number} .*--execute"):
        export_html(
            "Text",
            make_executed_cell("a", count=counts[0]),
            make_executed_cell("# b\nb", count=counts[1]),
        )


def test_missing_execution_count_key_equals_a_null_count():
    result = new_output("execute_result", {"text/plain": "out"})
    notebook = new_notebook(cells=[make_executed_cell("a", result)])
    (cell,) = notebook.cells
    del cell["execution_count"], cell.outputs[0]["execution_count"]
    html, _ = OfflineHTMLExporter().from_notebook_node(notebook)
    assert ">out<" in html
    cell.outputs = []
    with pytest.raises(ExportError, match="^Cell 1 .*has not been run"):
        OfflineHTMLExporter().from_notebook_node(notebook)


def test_skip_execution_cell_needs_no_execution_count():
    skipped = make_executed_cell("b", count=None, tags=["skip-execution"])
    assert extract_html_text(export_html(make_executed_cell("a"), skipped)) == "a b"


@pytest.mark.parametrize("count", [1, None])
def test_error_output_raises_with_untruncated_message(count):
    with pytest.raises(
        ExportError, match=f"^Cell 1 .*KeyError: {LONG_MESSAGE}.*--execute"
    ):
        export_html(make_executed_cell("a", ERROR, count=count))


def test_error_output_in_skip_execution_cell_raises():
    with pytest.raises(ExportError, match="^Cell 1 .*KeyError"):
        export_html(make_executed_cell("a", ERROR, tags=["skip-execution"]))


@pytest.mark.parametrize(
    ("frames", "location"),
    [
        (["Cell In[2], line 1"], ""),
        (["Cell In[2], line 1", "File /usr/lib/python3.12/a.py:5, in f()"], ""),
        (
            [r"File ~\HW 2\mine.py:7, in f()", r"File C:\Lib\site-packages\a.py:5"],
            "line 7 of mine.py",
        ),
        (
            ["File ~/mine.py:7, in f()", "Cell In[1], line 4, in g()"],
            "line 4 of Cell 1",
        ),
    ],
)
def test_error_reports_last_user_frame(frames, location):
    error = new_output("error", ename="KeyError", evalue="0", traceback=frames)
    expected_suffix = f"It came from {location}" if location else "Correct"
    with pytest.raises(ExportError, match=f"^Cell 2 .*KeyError: 0. {expected_suffix}"):
        export_html(make_executed_cell("a"), make_executed_cell("b", error, count=2))


def test_missing_module_error_advises_install_or_copy():
    error = new_output("error", ename="ModuleNotFoundError", evalue="a", traceback=[])
    with pytest.raises(ExportError, match="Install the module, or put its .py file"):
        export_html(make_executed_cell("import a", error))


def test_allowed_error_is_exported():
    assert (
        extract_html_text(
            export_html(make_executed_cell("a", ERROR, tags=["raises-exception"]))
        )
        == "a Oops"
    )
    for options in ({"allow_errors": True}, {"allow_error_names": ["KeyError"]}):
        assert (
            extract_html_text(
                export_html(make_executed_cell("a", ERROR), ExecutePreprocessor=options)
            )
            == "a Oops"
        )
    with pytest.raises(ExportError, match="KeyError"):
        export_html(
            make_executed_cell("a", ERROR),
            ExecutePreprocessor={"allow_error_names": ["OSError"]},
        )


@pytest.mark.parametrize(
    ("cells", "expected_text"),
    [
        (
            [
                make_executed_cell("a"),
                make_executed_cell("# one\n\n  # two", count=None),
            ],
            "a # one # two",
        ),
        ([make_executed_cell("# late", count=9), make_executed_cell("a")], "# late a"),
        (
            [
                make_executed_cell("a"),
                make_executed_cell("b", OUTPUT, count=None),
                make_executed_cell("c", count=2),
            ],
            "a b out c",
        ),
        (
            [
                make_executed_cell("a", count=None),
                make_executed_cell("b", OUTPUT, count=None),
            ],
            "a b out",
        ),
    ],
    ids=["comments", "comments run last", "one count lost", "saved without counts"],
)
def test_comment_cells_and_missing_execution_counts_are_accepted(cells, expected_text):
    assert extract_html_text(export_html(*cells)) == expected_text


def test_export_without_execute_runs_no_code(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    output = new_output("display_data", {"text/markdown": "a"}, metadata={"mine": [1]})
    assert (
        extract_html_text(export_html(make_executed_cell(source, output, count=14)))
        == f"{source} a"
    )
    assert not list(tmp_path.iterdir())
