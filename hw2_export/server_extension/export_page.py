"""Renders the page that JupyterLab's export menu opens: a button and its status."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

from ..dom import create_element
from ..html_writer.page import render_page

STYLESHEET = files(__package__).joinpath("export_page.css").read_text()
SCRIPT = files(__package__).joinpath("export_page.js").read_text()
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
# Only that script runs on the page, and no other page can frame its button.
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; script-src 'sha256-{_SCRIPT_HASH}'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def render_export_page(
    notebook_path: Path, export_format: str, xsrf_token: str, error_message: str
) -> str:
    heading = f"Export {notebook_path.name}"
    explanation = (
        f"The button runs {notebook_path.name} from top to bottom in a new kernel. "
        "The run sees files as they are saved, so save any that you have edited. Your "
        "notebook and its open kernel stay as they are."
    )
    form = create_element(
        "form",
        create_element("input", type="hidden", name_="_xsrf", value=xsrf_token),
        create_element("button", f"Run and download {export_format.upper()}"),
        method="post",
    )
    form["data-file"] = f"{notebook_path.stem}.{export_format}"
    alert = create_element("p", role="alert")
    if error_message:
        alert.append(
            f"The export stopped. {error_message} Save your changes in JupyterLab "
            "before you press the button again."
        )
    body = [create_element("h1", heading), create_element("p", explanation), form]
    body += [
        create_element("p", role="status"),
        alert,
        create_element("script", SCRIPT),
    ]
    return render_page(heading, body, STYLESHEET)
