"""The `jupyter nbconvert` command line and its options, run in this process."""

from unittest import mock

import pytest
from bs4 import BeautifulSoup
from export_helpers import (
    export_html,
    export_pdf,
    extract_html_text,
    extract_pdf_text,
    make_executed_cell,
    remove_whitespace,
    requires_quickjs_and_typst,
    write_notebook,
)
from nbconvert.nbconvertapp import NbConvertApp
from nbformat.v4 import new_markdown_cell, new_output, new_raw_cell

from hw2_export import ExportError

pytestmark = requires_quickjs_and_typst

CELLS = [
    new_markdown_cell("text"),
    new_raw_cell("raw"),
    make_executed_cell("code", new_output("stream", text="output"), tags=["mine"]),
    make_executed_cell(
        "hidden", new_output("stream", text="shown"), count=2, tags=["hide-input"]
    ),
    make_executed_cell("folded", count=3, jupyter={"source_hidden": True}),
]


@pytest.fixture
def notebook_path(tmp_path):
    (tmp_path / "my homework").mkdir()
    return write_notebook(tmp_path / "my homework" / "hw.ipynb", *CELLS)


def run_nbconvert(*arguments):
    try:
        NbConvertApp.launch_instance([str(argument) for argument in arguments])
    finally:
        NbConvertApp.clear_instance()


@pytest.mark.parametrize(
    ("option", "expected_text"),
    [
        ("--no-prompt", "text raw code output shown folded"),
        (
            "--TemplateExporter.exclude_output=False",
            "text raw code output shown folded",
        ),
        ("--no-input", "text raw output shown"),
        ("--show-input", "text raw code output hidden shown folded"),
    ],
)
def test_input_flags_select_content_and_output_path_is_used(
    notebook_path, option, expected_text
):
    output_directory = notebook_path.parent / "out"
    output_options = "--output", "final", "--output-dir", output_directory
    run_nbconvert("--to", "offline-html", option, *output_options, notebook_path)
    page = BeautifulSoup((output_directory / "final.html").read_bytes(), "html.parser")
    assert extract_html_text(page) == expected_text
    assert list(output_directory.iterdir()) == [output_directory / "final.html"]


@pytest.mark.parametrize(
    ("section", "option", "value", "expected_text"),
    [
        ("TemplateExporter", "exclude_output", True, "text raw code folded"),
        ("TemplateExporter", "exclude_code_cell", True, "text raw"),
        ("TemplateExporter", "exclude_markdown", True, "raw code output shown folded"),
        ("TemplateExporter", "exclude_raw", True, "text code output shown folded"),
        (
            "TagRemovePreprocessor",
            "remove_cell_tags",
            {"mine"},
            "text raw shown folded",
        ),
        (
            "TagRemovePreprocessor",
            "remove_input_tags",
            {"mine"},
            "text raw output shown folded",
        ),
        ("RegexRemovePreprocessor", "patterns", ["[tc]"], "raw shown folded"),
    ],
)
def test_nbconvert_exclude_options_are_applied(section, option, value, expected_text):
    config = {section: {option: value}}
    assert extract_html_text(export_html(*CELLS, **config)) == expected_text
    assert extract_pdf_text(export_pdf(*CELLS, **config)) == remove_whitespace(
        expected_text
    )


def test_error_cell_number_includes_removed_cells():
    config = {"TagRemovePreprocessor": {"remove_cell_tags": {"mine"}}}
    with pytest.raises(ExportError, match="^Cell 6 "):
        export_html(*CELLS, "$$", **config)


@pytest.mark.parametrize(
    ("option", "expected_message"),
    [
        ("--stdout", "--stdout"),
        ("--template=lab", "template_name"),
        ("--TemplateExporter.exclude_outputs=True", "exclude_outputs"),
        ("--OfflinePDFExporter.paper=a9", "a9"),
    ],
)
def test_unsupported_option_exits_with_error(notebook_path, option, expected_message):
    with pytest.raises(SystemExit, match=expected_message):
        run_nbconvert("--to", "offline-pdf", option, notebook_path)


def test_paper_option_sets_page_size():
    letter = export_pdf("a", OfflinePDFExporter={"paper": "Letter"})
    assert letter.pages[0].mediabox[2:] == [612, 792]
    assert export_pdf("a").pages[0].mediabox[2:] == pytest.approx([595, 842], abs=0.5)


def test_execution_error_prints_one_line_and_preserves_existing_file(
    notebook_path, capfd
):
    (notebook_path.parent / "hw1_utils.py").write_text("import json\n\njson.loads('')")
    write_notebook(notebook_path, *CELLS[:2], make_executed_cell("import hw1_utils"))
    original_bytes = notebook_path.read_bytes()
    notebook_path.with_suffix(".html").write_text("earlier")
    with pytest.raises(SystemExit) as exc_info:
        run_nbconvert("--execute", "--to", "offline-html", notebook_path)
    (line,) = exc_info.value.code.splitlines()
    assert "Cell 3 " in line
    assert "JSONDecodeError: Expecting value" in line
    assert "It came from line 3 of hw1_utils.py." in line
    assert len(capfd.readouterr().err.splitlines()) <= 1  # nbconvert's "Converting"
    assert notebook_path.with_suffix(".html").read_text() == "earlier"
    assert notebook_path.read_bytes() == original_bytes


def test_keyboard_interrupt_exits_without_traceback(notebook_path):
    with (
        mock.patch(
            "hw2_export.conversion.code_blocks.highlight_code",
            side_effect=KeyboardInterrupt,
        ),
        pytest.raises(SystemExit, match="^Export stopped. Interrupted by Ctrl-C.$"),
    ):
        run_nbconvert("--to", "offline-html", notebook_path)
