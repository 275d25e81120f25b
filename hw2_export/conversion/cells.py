"""Converts the source and the outputs of each cell to HTML trees."""

import json
import re
from itertools import groupby
from pathlib import Path

from bs4 import Tag
from nbformat import NotebookNode

from ..dom import create_element
from ..errors import ExportError
from . import code_blocks, html_sanitizer, images, scripts
from .rich_text import RichTextConverter

# Unsupported MIME types that JupyterLab displays in place of text/plain.
INTERACTIVE_MIMETYPE_PATTERN = re.compile(
    "widget|vega|plotly|bokeh|holoviews|javascript|mermaid|pdf"
)


class CellConverter:
    """Converts the cells of one notebook, in order."""

    def __init__(
        self, nb: NotebookNode, notebook_directory: Path, max_table_cells: int
    ) -> None:
        self._rich_text = RichTextConverter(notebook_directory, max_table_cells)
        self._ids_in_outputs = scripts.find_element_ids(nb)
        self._language = nb.metadata.get("language_info", {}).get("name", "python")

    def convert_source(self, cell: NotebookNode) -> list[Tag]:
        if not cell.source.strip():
            return []
        if cell.cell_type == "markdown":
            attachments = cell.get("attachments", {})
            return [self._rich_text.convert_markdown(cell.source, attachments)]
        if cell.cell_type == "code":
            code_block = code_blocks.highlight_code(cell.source, self._language)
            code_block["style"] = "tab-size:4"  # as in JupyterLab's editor
            return [code_block]
        return [code_blocks.render_plain_text(cell.source)]

    def convert_outputs(self, cell: NotebookNode) -> list[Tag]:
        trees = []
        groups = groupby(cell.get("outputs", []), lambda output: output.get("name"))
        for stream_name, outputs in groups:
            if stream_name:  # one line may have been split over several outputs
                text = "".join(output.text for output in outputs)
                trees.append(code_blocks.render_plain_text(text))
            else:
                trees += [self._convert_output(output) for output in outputs]
        return [tree for tree in trees if tree.find(True) or tree.get_text().strip()]

    def _convert_output(self, output: NotebookNode) -> Tag:
        """Convert the richest MIME type of `output`, in JupyterLab's order."""
        if output.output_type == "error":
            return code_blocks.render_plain_text("\n".join(output.traceback))
        data = output.data
        image_mimetype = images.select_image_mimetype(data)
        interactive_types = list(filter(INTERACTIVE_MIMETYPE_PATTERN.search, data))
        html = data.get("text/html")
        tree = None if html is None else self._rich_text.parse_html_output(html)
        # An interactive plot may include a static image.
        if image_mimetype and (
            interactive_types or tree and html_sanitizer.find_unsupported_tag(tree)
        ):
            return self._convert_image_output(output, image_mimetype)
        if tree:
            scripts.remove_non_rendering_scripts(tree, self._ids_in_outputs)
            if name := html_sanitizer.find_unsupported_tag(tree):
                interactive_types.append(f"HTML <{name}>")
        if interactive_types:
            remedy = "remove the code that displays it"
            if output.output_type == "execute_result":  # ; hides no other output
                remedy = "end the line with ; to hide it"
            raise ExportError(
                f"its {interactive_types[0]} output requires an interactive browser. "
                f"Show an image or print() instead, or {remedy}."
            )

        if "application/json" in data:
            text = json.dumps(data["application/json"], indent=2, ensure_ascii=False)
            return code_blocks.render_plain_text(text)
        if tree:
            return self._rich_text.convert_html(tree)
        if "text/markdown" in data:
            return self._rich_text.convert_markdown(data["text/markdown"], {})
        if "text/latex" in data:
            return self._rich_text.convert_latex(data["text/latex"])
        if image_mimetype:
            return self._convert_image_output(output, image_mimetype)
        if data and "text/plain" not in data:
            raise ExportError(
                f"its output has the unsupported MIME type {min(data)}. Remove it."
            )
        return code_blocks.render_plain_text(data.get("text/plain", ""))

    def _convert_image_output(self, output: NotebookNode, mimetype: str) -> Tag:
        metadata = output.metadata | output.metadata.get(mimetype, {})
        image_tag = create_element(
            "img",
            src=images.convert_bundle_to_data_uri(output.data, mimetype),
            alt=str(metadata.get("alt") or output.data.get("text/plain", "")),
            width=str(metadata.get("width", "")),
            height=str(metadata.get("height", "")),
        )
        return self._rich_text.convert_html(
            create_element("div", create_element("figure", image_tag))
        )
