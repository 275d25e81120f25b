"""The HTTP handler behind JupyterLab's export menu. A POST executes and exports.

Jupyter Server's own route allows no hyphen in an exporter's name, and exports on a
GET, which any image or link in a notebook can trigger.
"""

import asyncio
import atexit
import glob
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler, path_regex
from jupyter_server.serverapp import ServerApp
from tornado import web
lazy import psutil

from ..errors import ERROR_PREFIX, ExportError
lazy from .export_page import CONTENT_SECURITY_POLICY, render_export_page

MIMETYPES = {"html": "text/html; charset=utf-8", "pdf": "application/pdf"}


class ExportHandler(JupyterHandler):
    _client_disconnected = False

    @property
    def content_security_policy(self) -> str:
        return CONTENT_SECURITY_POLICY

    @web.authenticated
    @authorized("read", "nbconvert")  # type: ignore[untyped-decorator]
    async def get(self, export_format: str, path: str) -> None:
        notebook_path = await self._find_notebook(path)
        self._send_export_page(notebook_path, export_format)

    @web.authenticated
    @authorized("read", "nbconvert")  # type: ignore[untyped-decorator]
    @authorized("execute", "kernels")  # type: ignore[untyped-decorator]
    async def post(self, export_format: str, path: str) -> None:
        """Execute and export the notebook. The server has verified the XSRF token."""
        notebook_path = await self._find_notebook(path)
        try:
            # Windows cannot delete a directory that a process still uses.
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
                content = await self._run_nbconvert(
                    notebook_path, export_format, Path(directory)
                )
        except ExportError as error:
            self.set_status(422)
            self._send_export_page(notebook_path, export_format, str(error))
        else:
            self.set_attachment_header(f"{notebook_path.stem}.{export_format}")
            self.set_header("Content-Type", MIMETYPES[export_format])
            self.finish(content)

    def on_connection_close(self) -> None:
        self._client_disconnected = True

    async def _find_notebook(self, path: str) -> Path:
        contents, path = self.contents_manager, path.strip("/")
        # This rejects a path that is missing, hidden or outside the root directory.
        model = await ensure_async(contents.get(path, content=False))  # type: ignore[no-untyped-call]
        if model["type"] != "notebook" or not hasattr(contents, "_get_os_path"):
            raise web.HTTPError(400, "Only a notebook on disk can be exported.")
        return Path(contents._get_os_path(path))

    def _send_export_page(
        self, notebook_path: Path, export_format: str, error_message: str = ""
    ) -> None:
        self.finish(
            render_export_page(
                notebook_path, export_format, self.xsrf_token.decode(), error_message
            )
        )

    async def _run_nbconvert(
        self, notebook_path: Path, export_format: str, output_directory: Path
    ) -> bytes:
        """Run `nbconvert --execute` in a killable subprocess, and return the export."""
        arguments = [
            "--execute",
            f"--to=offline-{export_format}",
            f"--output-dir={output_directory}",
            "--output=export",
            glob.escape(str(notebook_path)),  # nbconvert reads hw[1].ipynb as a glob
        ]
        if paper := (self.config or {}).get("OfflinePDFExporter", {}).get("paper"):
            arguments.append(f"--OfflinePDFExporter.paper={paper}")
        log_path = output_directory / "log"
        with log_path.open("wb") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", "nbconvert", *arguments],
                cwd=output_directory,  # so a user's random.py shadows nothing
                stdin=subprocess.DEVNULL,
                stderr=stderr,
            )
        await self._wait_for_process(process)
        if process.returncode != 0:
            log = log_path.read_text(errors="replace").strip()
            fallback = f"nbconvert exited with code {process.returncode} and no output."
            raise ExportError(_extract_error_message(log or fallback))
        return (output_directory / f"export.{export_format}").read_bytes()

    async def _wait_for_process(self, process: subprocess.Popen[bytes]) -> None:
        """Wait until `process` exits, or kill it when the client disconnects.

        It polls, since on Windows the server's event loop cannot await a subprocess.
        """

        def kill_subprocess() -> None:
            if process.poll() is None:
                _kill_process_tree(process.pid)
                process.wait()

        atexit.register(kill_subprocess)  # the server may be shut down first
        try:
            while process.poll() is None and not self._client_disconnected:
                await asyncio.sleep(0.05)
        finally:
            kill_subprocess()
            atexit.unregister(kill_subprocess)


def _kill_process_tree(pid: int) -> None:
    """Kill `pid` and its descendants; a busy kernel may not notice its parent exit."""
    parent = psutil.Process(pid)
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _extract_error_message(log: str) -> str:
    """Return the ExportError's message in `log`, or else a traceback's last line."""
    lines = log.splitlines()
    export_error_lines = [line for line in lines if line.startswith(ERROR_PREFIX)]
    return (export_error_lines or lines)[-1].removeprefix(ERROR_PREFIX)


def _load_jupyter_server_extension(server: ServerApp) -> None:
    route = (
        f"{server.base_url}nbconvert/offline-(?P<export_format>html|pdf){path_regex}"
    )
    server.web_app.add_handlers(".*$", [(route, ExportHandler)])  # type: ignore[no-untyped-call]
