"""Converts Markdown, HTML and LaTeX to sanitized trees with embedded images."""

import re
from pathlib import Path

from bs4 import Tag

from ..dom import create_element
from ..errors import ExportError, truncate_source
from . import code_blocks, html_sanitizer, images, markdown
from .colors import FormulaColors, get_formula_colors
from .formulas import delimiters
from .formulas.delimiters import Formula, MathPlaceholders
from .formulas.renderer import FormulaRenderer

VERBATIM_TAGS = ["pre", "code", "style"]


class RichTextConverter:
    """Converts the markup of one notebook, in order."""

    def __init__(self, notebook_directory: Path, max_table_cells: int) -> None:
        self._notebook_directory = notebook_directory
        self._formula_renderer = FormulaRenderer()
        self._max_table_cells = max_table_cells
        self._table_cell_count = 0

    def parse_html_output(self, source: str) -> Tag:
        self._count_table_cells(source)
        return html_sanitizer.parse_html_with_stylesheets(source)

    def _count_table_cells(self, source: str) -> None:
        """Check the table cell limit. Call it before parsing, the slow step."""
        self._table_cell_count += len(re.findall(r"(?i)<t[dh]\b", source))
        if self._table_cell_count > self._max_table_cells:
            raise ExportError(
                f"the tables up to here have {self._table_cell_count:,} cells, and "
                f"this format's limit is {self._max_table_cells:,}. Show fewer rows."
            )

    def convert_markdown(
        self, source: str, attachments: dict[str, images.MimeBundle]
    ) -> Tag:
        placeholders = MathPlaceholders()
        html = markdown.render_markdown(source, placeholders)
        self._count_table_cells(html)
        tree = html_sanitizer.parse_html(html)  # JupyterLab ignores <style> in Markdown
        for tag in tree.find_all(True):
            for name in tag.attrs.keys() & {"src", "href", "alt", "id", "name"}:
                tag[name] = placeholders.restore_source(str(tag[name]))
        for heading in tree.find_all(re.compile(r"^h\d$")):
            words = placeholders.restore_source(heading.get_text()).split()
            heading.attrs.setdefault("id", "-".join(words))

        fences = [(pre, _get_fence_language(pre)) for pre in tree.find_all("pre")]
        if any(language == "mermaid" for _, language in fences):
            raise ExportError(
                "its Mermaid diagram requires an interactive browser. Use an image."
            )
        html_sanitizer.sanitize_tree(tree)
        self._embed_formulas_and_images(tree, placeholders, attachments)
        for pre, language in fences:
            if language and pre.parent:  # a hidden block has no parent
                pre.replace_with(code_blocks.highlight_code(pre.get_text(), language))
        return tree

    def convert_html(
        self, tree: Tag, pattern: re.Pattern[str] = delimiters.HTML_MATH_PATTERN
    ) -> Tag:
        placeholders = MathPlaceholders()
        for text in tree.find_all(string=re.compile(r"[$\\]")):
            if text.find_parent(VERBATIM_TAGS) or text.find_parent(_is_mathjax_ignored):
                continue
            replaced = pattern.sub(placeholders.replace_with_placeholder, text)
            text.replace_with(type(text)(replaced))  # so that a comment stays a comment
        for cell in tree.find_all(["td", "th"]):
            cell.attrs.setdefault("align", "right")  # JupyterLab's default in outputs
        html_sanitizer.sanitize_tree(tree)
        self._embed_formulas_and_images(tree, placeholders, {})
        return tree

    def convert_latex(self, source: str) -> Tag:
        paragraph = create_element("p", source)
        return self.convert_html(
            create_element("div", paragraph), delimiters.LATEX_MATH_PATTERN
        )

    def _embed_formulas_and_images(
        self,
        tree: Tag,
        placeholders: MathPlaceholders,
        attachments: dict[str, images.MimeBundle],
    ) -> None:
        image_tags = tree.find_all("img")
        for text in tree.find_all(string=delimiters.PLACEHOLDER_PATTERN):
            if text.find_parent(VERBATIM_TAGS):
                text.replace_with(placeholders.restore_source(text))
                continue
            colors = get_formula_colors(text.parent or tree)
            nodes = [
                *self._render_formula(segment, colors)
                for segment in placeholders.split_text(text)
            ]
            text.replace_with(*nodes)
        for image_tag in image_tags:
            source = str(image_tag.get("src", ""))
            image_tag["src"] = images.embed_image(
                source, self._notebook_directory, attachments
            )
            image_tag["alt"] = image_tag.get("alt") or images.format_image_name(source)
        # Remove hidden elements last, since they often define macros.
        for hidden in tree.find_all(hidden=True):
            hidden.extract()

    def _render_formula(
        self, formula: Formula | str, colors: FormulaColors
    ) -> list[Tag | str]:
        if isinstance(formula, str):
            return [formula]
        if formula.delimiter_type == "dollar":
            return ["$"]
        # Dollar signs with a command between them were meant as a formula.
        may_be_text = (
            formula.delimiter_type in ("inline", "unclosed")
            and "\\" not in formula.source
        )
        suffix = r", or write \$ for a dollar sign." if may_be_text else "."
        if formula.delimiter_type == "unclosed":
            raise ExportError(f"its {formula.source} is never closed. Close it{suffix}")
        display = not formula.delimiter_type.startswith("inline")
        try:
            return self._formula_renderer.render_formula(formula.latex, display, colors)
        except ExportError as error:
            source, cause = truncate_source(formula.source, 120), str(error).rstrip(".")
            raise ExportError(f"cannot render {source}: {cause}{suffix}") from None


def _get_fence_language(pre: Tag) -> str:
    """Return the language of the fenced code block `pre`, or ""."""
    name = str(pre.code.get("class")) if pre.code else ""
    return name.removeprefix("language-") if name.startswith("language-") else ""


def _is_mathjax_ignored(tag: Tag) -> bool:
    """Return True if `tag` has the class with which pandas disables MathJax."""
    return "jax_ignore" in str(tag.get("class"))
