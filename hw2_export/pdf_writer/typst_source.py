"""Renders HTML trees as Typst markup, which calls the functions in style.typ."""

import re
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import PageElement
from PIL import Image

from ..data_uri import decode_data_uri
from ..dom import BLOCK_TAGS, is_formula, split_names
from ..errors import ExportError
from ..styles import (
    LIST_MARKERS,
    get_inherited_style,
    get_inline_background,
    is_block,
    parse_style,
)
from ..word_breaks import split_long_words
from . import tables

# Markup for each tag that is not a plain span or paragraph; {} is its content.
TAG_TEMPLATES = {
    tag: template
    for tags, template in {
        "b strong": "#strong[{}]",
        "i em cite dfn var": "#emph[{}]",
        "u ins": "#underline[{}]",
        "s del strike": "#strike[{}]",
        "code kbd tt samp": "#monospace[{}]",
        "q": "“{}”",
        "sub": "#sub(typographic: false)[{}]",
        "sup": "#super(typographic: false)[{}]",
        "small": "#text(0.85em)[{}]",
        "big": "#text(1.2em)[{}]",
        "center": "#align(center)[{}]",
        "caption": "#keep-with-next(align(center)[{}])",
        "figure": "#figure-block[{}]",
        "blockquote": "#quote[{}]",
        "li td": "{} ",
        "th": "#strong[{}]",
        "dt": "\n\n#strong[{}]\n\n",
        "dd": "#pad(left: 1.5em)[{}]",
        "br": "#linebreak()",
        "hr": "#line(length: 100%, stroke: 0.5pt + gray)",
        **{f"h{level}": f"#heading(level: {level})[{{}}]" for level in range(1, 7)},
    }.items()
    for tag in tags.split()
}
TAGS_BY_STYLE_VALUE = {
    "bold": "b",
    "italic": "i",
    "underline": "u",
    "line-through": "s",
}
# Their backgrounds are applied as the fill of each table cell.
TABLE_STRUCTURE_TAGS = split_names("table thead tbody tfoot tr td th")
BIDI_ISOLATES = {"ltr": "\N{LEFT-TO-RIGHT ISOLATE}", "rtl": "\N{RIGHT-TO-LEFT ISOLATE}"}
FRAGMENT_TEMPLATES = {
    "text": "#{}",
    "word": "#breakable-word({})",
    "number": "#unbroken-number({})",
}
FUNCTIONS_BY_CLASS = {"inline": "inline-formula", "display": "display-formula"}


def quote_string(text: str) -> str:
    """Return `text` as a Typst string literal. All user text must pass through it."""
    return '"' + re.sub(r'[\\"\n\r]', lambda c: f"\\u{{{ord(c[0]):x}}}", text) + '"'


class TypstRenderer:
    """Renders HTML trees as Typst markup, and writes their images to a directory."""

    def __init__(self, build_directory: Path, trees: list[Tag]) -> None:
        self._build_directory = build_directory
        self._file_names_by_uri: dict[str, str] = {}
        links = [str(a["href"]) for tree in trees for a in tree("a", href=True)]
        link_targets = {unquote(link[1:]) for link in links if link.startswith("#")}
        anchors = {_get_anchor_id(tag) for tree in trees for tag in tree(True)}
        self._link_targets = link_targets & anchors
        self._emitted_labels: set[str] = set()

    def render_node(self, node: PageElement, verbatim: bool = False) -> str:
        if not isinstance(node, Tag):
            text = _render_text(str(node), verbatim)
            # For each text run, since an outer highlight would cover a nested one.
            if node.parent and (fill := get_inline_background(node.parent)):
                return f"#highlight(fill: rgb({quote_string(fill)}))[{text}]"
            return text
        if node.name == "img":
            return self._render_label(node) + self._render_image(node)
        if node.name == "table":
            body = self._render_table(node)
        elif node.name in ("ul", "ol"):
            body = self._render_list(node)
        elif node.get("class") == "multiline-display":
            body = f"#display-block[{self._render_children(node)}]"
        elif node.name == "pre":
            body = self._render_code_block(node)
        else:
            body = self._render_children(node, verbatim)
            if node.name in TAG_TEMPLATES:
                body = TAG_TEMPLATES[node.name].format(body)
            has_block_template = node.name in TAG_TEMPLATES and node.name in BLOCK_TAGS
            if is_block(node) and not has_block_template:
                body = f"\n\n{body}\n\n"
        body = self._render_link(node, _apply_styles(node, body))
        body = self._render_label(node) + body
        return f"#keep-with-next[{body}]" if _should_keep_with_next(node) else body

    def _render_children(
        self, tag: Tag, verbatim: bool = False, separator: str = ""
    ) -> str:
        return separator.join(
            self.render_node(child, verbatim) for child in tag.children
        )

    def _render_label(self, tag: Tag) -> str:
        """Return a Typst label if `tag` is the first target of an internal link."""
        name = _get_anchor_id(tag)
        if not name or name not in self._link_targets or name in self._emitted_labels:
            return ""
        self._emitted_labels.add(name)
        return f"#metadata(none)#label({quote_string(name)})"

    def _render_link(self, tag: Tag, body: str) -> str:
        href = str(tag.get("href", ""))
        if href and not href.startswith("#"):
            return f"#link({quote_string(href)})[{body}]"
        if href and unquote(href[1:]) in self._link_targets:
            return f"#link(label({quote_string(unquote(href[1:]))}))[{body}]"
        return body

    def _render_code_block(self, pre: Tag) -> str:
        _expand_tabs(pre)
        text = pre.get_text()
        # An empty box is a line break opportunity in a line without spaces.
        separator = "#box()" if re.search(r"\S{60}", text) else ""
        shaded = pre.get("class") == "code"
        is_long = text.count("\n") >= 15 or len(text) > 1500
        options = f"shaded: {shaded}, breakable: {is_long}".lower()
        return f"#code-block({options})[{self._render_children(pre, True, separator)}]"

    def _render_list(self, tag: Tag) -> str:
        items: list[str] = []
        for child in tag.children:
            body = self.render_node(child)
            if getattr(child, "name", None) == "li" or (body.strip() and not items):
                items.append(body)
            elif items:
                items[-1] += body
        start = int(str(tag.get("start", "1")))
        marker = LIST_MARKERS.get(parse_style(tag).get("list-style-type", ""))
        if marker is None:
            function = f"enum(start: {start})" if tag.name == "ol" else "list()"
        elif marker.endswith("."):
            function = f"enum(start: {start}, numbering: {quote_string(marker)})"
        else:
            function = f"list(marker: {quote_string(marker)})"
        return f"#{function}" + "".join(f"[{item}]" for item in items)

    def _render_table(self, table: Tag) -> str:
        fragments = [self.render_node(tag) for tag in table("caption", recursive=False)]
        head = table.find("thead", recursive=False)
        header_row_count = len(head("tr", recursive=False)) if head else 0
        segments = tables.split_table(table)
        shared_width = max(sum(s.widths) for s in segments) if segments[1:] else "none"
        for segment in segments:
            header: list[str] = []
            body: list[str] = []
            for cell in segment.cells:
                section = header if cell.row < header_row_count else body
                section.append(self._render_table_cell(cell))
            if header:
                body.insert(0, f"table.header({', '.join(header)})")
            widths = "".join(f"{width}, " for width in segment.widths)
            arguments = f"({widths}), {shared_width}, {header_row_count}"
            fragments.append(f"#data-table({arguments}, {', '.join(body)})")
        return "".join(fragments)

    def _render_table_cell(self, cell: tables.Cell) -> str:
        body = self.render_node(cell.tag)
        for row_or_section in islice(cell.tag.parents, 2):
            body = _apply_styles(row_or_section, body)
        options = f"x: {cell.column}, y: {cell.row}, "
        options += f"colspan: {cell.colspan}, rowspan: {cell.rowspan}"
        if fill := get_inherited_style(cell.tag, "background"):
            options += f", fill: rgb({quote_string(fill)})"
        if cell.tag.find(class_=["display", "multiline-display"]):
            options += ", inset: (y: 0.4em)"  # a block has no spacing at a cell's edge
        return f"table.cell({options})[{body}]"

    def _render_image(self, tag: Tag) -> str:
        file_name = self._write_image_file(str(tag["src"]))
        arguments = [quote_string(file_name), quote_string(str(tag["alt"]))]
        if not file_name.endswith(".svg"):
            with Image.open(self._build_directory / file_name) as bitmap:
                arguments.append(f"pixels: {max(bitmap.size)}")
        for name, value in parse_style(tag).items():
            arguments.append(f"{name}: {value.replace('px', ' * 0.75pt')}")
        function = (
            FUNCTIONS_BY_CLASS[str(tag["class"])] if is_formula(tag) else "sized-image"
        )
        return f"#{function}({', '.join(arguments)})"

    def _write_image_file(self, data_uri: str) -> str:
        """Write `data_uri` to the build directory once, and return its file name."""
        if data_uri not in self._file_names_by_uri:
            suffix = re.split("[/+;]", data_uri[:30])[1]
            content = decode_data_uri(data_uri)
            if suffix == "svg" and b"<foreignObject" in content:
                raise ExportError("a PDF cannot show the HTML in its SVG. Use a PNG.")
            file_name = f"{len(self._file_names_by_uri)}.{suffix}"
            (self._build_directory / file_name).write_bytes(content)
            self._file_names_by_uri[data_uri] = file_name
        return self._file_names_by_uri[data_uri]


def _expand_tabs(pre: Tag) -> None:
    """Replace the tabs in `pre` with spaces, counting columns across its spans."""
    tab_size = int(parse_style(pre).get("tab-size", 8))
    line = ""  # one space for each column since the last tab stop
    for node in list(pre.descendants):
        if isinstance(node, Tag):
            line = "" if node.name == "br" else line
            continue
        expanded = (line + node.text).expandtabs(tab_size)
        if "\t" in node.text:
            node.replace_with(expanded[len(line) :])
        line = " " * (len(expanded.rpartition("\n")[2]) % tab_size)


def _should_keep_with_next(tag: Tag) -> bool:
    """Return True if `tag` is a paragraph after a heading, or ends in ? or :."""
    if tag.name != "p":
        return False
    previous = tag.find_previous_sibling()
    is_first = previous is not None and re.fullmatch(r"h\d", previous.name) is not None
    return is_first or tag.get_text().rstrip().endswith(("?", ":"))


def _get_anchor_id(tag: Tag) -> str | None:
    anchor_id = tag.get("id") or tag.get("name")
    return str(anchor_id) if anchor_id else None


def _apply_styles(tag: Tag, body: str) -> str:
    for name, value in parse_style(tag).items():
        if name == "color":
            body = f"#text(rgb({quote_string(value)}))[{body}]"
        elif name == "text-align" and is_block(tag):
            body = f"#align({value})[{body}]"
        elif (
            name == "background"
            and is_block(tag)
            and tag.name not in TABLE_STRUCTURE_TAGS
        ):
            body = f"#filled-block(fill: rgb({quote_string(value)}))[{body}]"
        elif name == "visibility":
            body = f"#hide[{body}]"
        elif name == "direction" and is_block(tag):
            body = f"#direction-block({value})[{body}]"
        elif name == "direction":
            body = f"{BIDI_ISOLATES[value]}{body}\N{POP DIRECTIONAL ISOLATE}"
        elif value in TAGS_BY_STYLE_VALUE:
            body = TAG_TEMPLATES[TAGS_BY_STYLE_VALUE[value]].format(body)
    return body


def _render_text(text: str, verbatim: bool) -> str:
    if verbatim:
        return _insert_break_opportunities(text)
    # Markup spaces, unlike spaces in strings, collapse as they do in HTML.
    segments = re.split(r"(^ | $)", re.sub(r"[ \t\r\n]+", " ", text))
    return "".join(
        segment if segment == " " else _insert_break_opportunities(segment)
        for segment in segments
    )


def _insert_break_opportunities(text: str) -> str:
    """Quote `text` for Typst, allowing line breaks inside very long words."""
    return "".join(
        FRAGMENT_TEMPLATES[fragment_type].format(quote_string(fragment))
        for fragment_type, fragment in split_long_words(text)
        if fragment
    )
