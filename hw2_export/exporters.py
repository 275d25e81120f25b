"""The nbconvert exporters: they validate the options and run each export stage."""

import copy
from pathlib import Path
from typing import Any

import zmq
from nbconvert.exporters import Exporter, TemplateExporter
from nbformat import NotebookNode
from traitlets import Unicode, default
from traitlets.config import Application, Config
lazy from bs4 import Tag

from .errors import (
    ERROR_PREFIX,
    ExportError,
    format_cell_label,
    prefix_errors_with_cell,
)
from .execution.preprocessor import StrictExecutePreprocessor
from .execution.validation import validate_saved_run
lazy from .conversion.cells import CellConverter
lazy from .dom import extract_text

# Every nbconvert command imports this module, so the stages are imported lazily.
lazy from .html_writer.page import render_page
lazy from .pdf_writer.compiler import render_pdf

type TreesByCell = dict[str, list[Tag]]  # keyed by the cell's label in errors
EXCLUDE_TRAITS = {
    name: trait
    for name, trait in TemplateExporter.class_traits().items()
    if name.startswith("exclude_")
}


class _OfflineExporter(Exporter):
    max_table_cells: int

    @default("default_preprocessors")
    def _get_default_preprocessors(self) -> list[object]:
        """Put execution first; nbconvert's default order never runs removed cells."""
        preprocessors: Any = Exporter.class_traits()["default_preprocessors"].default()
        return [
            StrictExecutePreprocessor,
            *(name for name in preprocessors if "Execute" not in name),
        ]

    @property
    def default_config(self) -> Config:
        config = Config(
            Exporter=Config(optimistic_validation=True),  # validate only once
            RegexRemovePreprocessor=Config(enabled=True),
            TagRemovePreprocessor=Config(enabled=True),
        )
        if zmq.has("curve"):  # avoids the warning about an unencrypted kernel
            config.KernelManager.transport_encryption = "auto"
        return config

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict[str, Any] | None = None, **kw: object
    ) -> tuple[str | bytes, dict[str, Any]]:
        app = Application.instance() if Application.initialized() else None
        if app is None or "nbconvert" not in app.name:
            return self._export_notebook(nb, resources)
        try:
            self._validate_cli_options(app.cli_config)
            return self._export_notebook(nb, resources)
        except ExportError as error:  # the message alone, without a traceback
            raise SystemExit(f"{ERROR_PREFIX}{error}") from None
        except KeyboardInterrupt:
            raise SystemExit(f"{ERROR_PREFIX}Interrupted by Ctrl-C.") from None

    def _validate_cli_options(self, cli_config: Config) -> None:
        """Reject the options of nbconvert's own exporters that have no effect here."""
        # --embed-images is accepted, since images are always embedded.
        supported_options = [*self.trait_names(), "embed_images"]
        builtin_exporters = ["TemplateExporter", "HTMLExporter", "PDFExporter"]
        for section in [*builtin_exporters, type(self).__name__]:
            exclude_options = EXCLUDE_TRAITS if section == "TemplateExporter" else {}
            for option in cli_config.get(section, {}):
                if option not in supported_options and option not in exclude_options:
                    raise ExportError(
                        f"The offline exporters do not support {section}.{option}."
                    )

    def _export_notebook(
        self, nb: NotebookNode, resources: dict[str, Any] | None
    ) -> tuple[str | bytes, dict[str, Any]]:
        nb = copy.deepcopy(nb)
        _add_missing_execution_counts(nb)
        executors = [
            p for p in self._preprocessors if isinstance(p, StrictExecutePreprocessor)
        ]
        if not any(executor.enabled for executor in executors):
            allow_errors = any(executor.allow_errors for executor in executors)
            error_names = [*executor.allow_error_names for executor in executors]
            validate_saved_run(nb, allow_errors, error_names)
        for number, cell in enumerate(nb.cells, start=1):  # before any is removed
            cell.metadata["export_label"] = format_cell_label(number, cell)
        nb, resources = super().from_notebook_node(nb, resources)

        cells = self._convert_cells(nb, Path(resources["metadata"]["path"]))
        headings = [tree.h1 for trees in cells.values() for tree in trees if tree.h1]
        title = extract_text(headings[0]) if headings else resources["metadata"]["name"]
        return self._render_document(title, cells), resources

    def _convert_cells(self, nb: NotebookNode, notebook_directory: Path) -> TreesByCell:
        converter = CellConverter(nb, notebook_directory, self.max_table_cells)
        excluded = self._get_exclude_options()
        cells: TreesByCell = {}
        for cell in nb.cells:
            cell_type = "code_cell" if cell.cell_type == "code" else cell.cell_type
            if excluded.get(cell_type):
                continue
            label = cell.metadata.get("export_label", "A cell")
            with prefix_errors_with_cell(label):
                trees = cells.setdefault(label, [])
                if _should_include_source(cell, excluded.get("input")):
                    trees += converter.convert_source(cell)
                if not excluded.get("output"):
                    trees += converter.convert_outputs(cell)
        return cells

    def _get_exclude_options(self) -> dict[str, bool]:
        """Return the configured `exclude_*` options, keyed without that prefix."""
        options = self.config.get("TemplateExporter", {})
        return {
            # From the command line, a value is still a string.
            name.removeprefix("exclude_"): bool(trait.from_string(str(options[name])))
            for name, trait in EXCLUDE_TRAITS.items()
            if name in options
        }

    def _render_document(self, title: str, cells: TreesByCell) -> str | bytes:
        raise NotImplementedError


def _add_missing_execution_counts(nb: NotebookNode) -> None:
    """Add the `execution_count` keys that nbformat requires and PyCharm can omit."""
    for cell in nb.cells:
        if cell.cell_type == "code":
            cell.setdefault("execution_count", None)
            for output in cell.setdefault("outputs", []):
                if output.output_type == "execute_result":
                    output.setdefault("execution_count", None)


def _should_include_source(cell: NotebookNode, exclude_input: bool | None) -> bool:
    """Return True if the export includes the source of `cell`.

    `exclude_input` is True with --no-input, False with --show-input, and else None.
    """
    if cell.metadata.get("transient", {}).get("remove_source"):
        return False
    if cell.cell_type != "code":
        return True
    if exclude_input is None:
        return "hide-input" not in cell.metadata.get("tags", [])
    return not exclude_input


class OfflineHTMLExporter(_OfflineExporter):
    """Exports one HTML file, with no scripts and no external requests."""

    export_from_notebook = "Offline HTML"
    output_mimetype = "text/html"
    max_table_cells = 100_000

    def _file_extension_default(self) -> str:
        return ".html"

    def _render_document(self, title: str, cells: TreesByCell) -> str:
        return render_page(title, [*trees for trees in cells.values()])


class OfflinePDFExporter(_OfflineExporter):
    """Exports a PDF through Typst, with no TeX and no browser."""

    export_from_notebook = "Offline PDF"
    output_mimetype = "application/pdf"
    max_table_cells = 10_000  # Typst needs about 80 kB for each
    paper = Unicode("a4", help="The paper size: a4 or letter.").tag(config=True)

    def _file_extension_default(self) -> str:
        return ".pdf"

    def _validate_cli_options(self, cli_config: Config) -> None:
        super()._validate_cli_options(cli_config)
        writer_class = cli_config.get("NbConvertApp", {}).get("writer_class", "")
        if "stdout" in writer_class.lower():
            raise ExportError(
                "--stdout supports only text formats. Use --output for a PDF."
            )

    def _render_document(self, title: str, cells: TreesByCell) -> bytes:
        return render_pdf(title, cells, self.paper)
