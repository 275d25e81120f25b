"""Compiles Typst source to a PDF, and translates its errors."""

import re
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from bs4 import Tag

from ..errors import ExportError, make_missing_package_error, prefix_errors_with_cell
from .typst_source import TypstRenderer, quote_string

PAPER_SIZES = {"a4": "a4", "letter": "us-letter", "us-letter": "us-letter"}


def render_pdf(title: str, cells: dict[str, list[Tag]], paper: str) -> bytes:
    """Render `cells`, which maps each cell's label to its trees, as a PDF."""
    if paper.lower() not in PAPER_SIZES:
        raise ExportError(
            f"OfflinePDFExporter.paper must be a4 or letter, got {paper}."
        )
    preamble = [
        f"#set document(title: {quote_string(title)})",
        f"#set page(paper: {quote_string(PAPER_SIZES[paper.lower()])})",
        files(__package__).joinpath("style.typ").read_text(),
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory_name:
        build_directory = Path(directory_name)
        compile_pdf = _create_compiler(build_directory)
        renderer = TypstRenderer(build_directory, [*trees for trees in cells.values()])
        bodies = {}
        for cell_label, trees in cells.items():
            with prefix_errors_with_cell(cell_label):
                bodies[cell_label] = "\n\n".join(map(renderer.render_node, trees))
        try:
            return compile_pdf([*preamble, *bodies.values()])
        except ExportError as document_error:
            for cell_label, body in bodies.items():  # find the cell that causes it
                try:
                    compile_pdf([*preamble, body])
                except ExportError as cell_error:
                    if cell_error.args == document_error.args:
                        raise ExportError(f"{cell_label}: {cell_error}") from None
            raise


def _create_compiler(build_directory: Path) -> Callable[[list[str]], bytes]:
    """Return a function that compiles Typst fragments in `build_directory`."""
    try:
        import typst
    except ImportError:
        raise make_missing_package_error("typst") from None
    compiler = typst.Compiler(root=str(build_directory))
    main_path = build_directory / "main.typ"

    def compile_pdf(fragments: list[str]) -> bytes:
        main_path.write_text("\n\n".join(fragments))
        try:
            # PDF/A makes a missing character an error instead of an empty box.
            pdf = compiler.compile(main_path, format="pdf", pdf_standards="a-2b")
        except typst.TypstError as error:
            raise ExportError(_translate_typst_error(error.message)) from None
        assert isinstance(pdf, bytes)
        return pdf

    return compile_pdf


def _translate_typst_error(message: str) -> str:
    """Rewrite Typst's error `message` as a cause and a remedy."""
    if match := re.search(r'the text `?"(.+?)"`? could not be displayed', message):
        text = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), match[1])
        return (
            f"no installed font has {text} (U+{ord(text[0]):04X}). Install a font "
            "that does, such as Noto, or export to offline-html."
        )
    if match := re.search(r'panicked with: "?([^"\n]+)', message):
        return f"{match[1]}, or export to offline-html."
    return f"{message.splitlines()[0]}. Change that, or export to offline-html."
