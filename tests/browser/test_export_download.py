"""One click on the export page downloads a PDF from a real Jupyter server."""

import json
import os
import subprocess
import sys
import time

import pytest
from export_helpers import extract_pdf_text, write_notebook
from nbformat.v4 import new_code_cell
from pypdf import PdfReader


@pytest.fixture(scope="module")
def export_page_url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    write_notebook(directory / "hw.ipynb", new_code_cell("print(6 * 7)"))
    command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--port=0"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(directory)}
    with subprocess.Popen(command, cwd=directory, env=environment) as server:
        try:
            info = wait_for_server_info(directory / f"jpserver-{server.pid}.json")
            yield f"{info['url']}nbconvert/offline-pdf/hw.ipynb?token={info['token']}"
        finally:
            server.terminate()


def wait_for_server_info(path, timeout=60):
    deadline = time.monotonic() + timeout
    while not (path.exists() and path.read_text().endswith("}")):
        assert time.monotonic() < deadline, f"No server started within {timeout} s."
        time.sleep(0.1)
    return json.loads(path.read_text())


@pytest.mark.parametrize("width", [390, 700, 1280])
def test_one_click_downloads_executed_pdf(page, export_page_url, width):
    page.set_viewport_size({"width": width, "height": 600})
    page.goto(export_page_url)
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button").click()
    assert download.value.suggested_filename == "hw.pdf"
    assert extract_pdf_text(PdfReader(download.value.path())) == "print(6*7)42"
    assert page.get_by_role("status").text_content().startswith("hw.pdf is ready")
