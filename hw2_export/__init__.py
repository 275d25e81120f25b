"""The nbconvert exporters `offline-html` and `offline-pdf`.

Data flows one way: `exporters` gets an executed notebook from `execution`, `conversion`
turns its cells into sanitized HTML trees, and `html_writer` or `pdf_writer` renders
those. `server_extension` runs the same command for JupyterLab's export menu.
"""

from .errors import ExportError

# Jupyter's server imports this package at every start, but needs no exporter.
lazy from .exporters import OfflineHTMLExporter, OfflinePDFExporter

__all__ = ["ExportError", "OfflineHTMLExporter", "OfflinePDFExporter"]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "hw2_export.server_extension.handlers"}]
