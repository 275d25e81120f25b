"""Removes the scripts of an HTML output, if they render none of its content."""

import re

from bs4 import Tag
from nbformat import NotebookNode

from .css_sanitizer import is_hidden
from .html_sanitizer import NON_RENDERED_TAGS

ID_ATTRIBUTE_PATTERN = re.compile(
    r"""<\w[^<>]*?\sid\s*=\s*["']?([^\s"'<>]+)""", re.IGNORECASE
)
# A script's reference to an element id: "id", "#id", or id.innerHTML.
ID_REFERENCE_PATTERN = re.compile(
    r"""(?<!createElement\()["'`]([^\s"'`\#]+)(?=["'`]) | \#([\w-]+)
    | \b(\w+)\.(?:innerHTML|innerText|textContent)""",
    re.VERBOSE,
)


def find_element_ids(notebook: NotebookNode) -> set[str]:
    """Return the ids in all HTML outputs, since a script can fill any of them."""
    outputs = [*cell.get("outputs", []) for cell in notebook.cells]
    html_outputs = [output.get("data", {}).get("text/html", "") for output in outputs]
    return {*ID_ATTRIBUTE_PATTERN.findall(html) for html in html_outputs}


def remove_non_rendering_scripts(tree: Tag, ids_in_outputs: set[str]) -> None:
    """Remove the scripts in `tree`, unless this or another output may need them."""
    scripts = tree.find_all("script")
    code = " ".join(script.string or "" for script in scripts)
    referenced_ids = {"".join(groups) for groups in ID_REFERENCE_PATTERN.findall(code)}
    non_empty_ids = {
        str(tag["id"]) for tag in tree.find_all(id=True) if not _is_empty(tag)
    }
    if (referenced_ids & ids_in_outputs) - non_empty_ids:
        return

    # scikit-learn's diagram includes a plain-text fallback.
    estimators = tree.select(".sk-text-repr-fallback > pre")
    for text in estimators:
        text.find_parents()[1].replace_with(text)
    # Colab's scripts control buttons that are hidden outside Colab.
    buttons = [button for button in tree.find_all("button") if is_hidden(button)]
    if estimators or (buttons and tree.table) or _is_empty(tree):
        for tag in scripts + buttons:
            tag.extract()


def _is_empty(tag: Tag) -> bool:
    non_rendered_tags = ["script", *NON_RENDERED_TAGS]
    return not any(
        child.name not in non_rendered_tags
        if isinstance(child, Tag)
        else child.get_text().strip()
        for child in tag.children
    )
