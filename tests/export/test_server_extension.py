"""The server extension behind JupyterLab's export menu, on a real server."""

import asyncio
import base64
import hashlib
import io
import time
from types import SimpleNamespace
from unittest import mock
from urllib.parse import quote, urlencode

import psutil
import pytest
from bs4 import BeautifulSoup
from export_helpers import (
    extract_html_text,
    extract_pdf_text,
    make_executed_cell,
    requires_quickjs_and_typst,
    write_notebook,
)
from jupyter_server.serverapp import ServerApp
from nbformat.v4 import new_output
from pypdf import PdfReader
from tornado.httpclient import AsyncHTTPClient
from tornado.httpserver import HTTPServer
from tornado.testing import bind_unused_port
from traitlets.config import Config

NOTEBOOK_NAME = "Zoë's hw[1] &amp; #2.ipynb"


class CookieClient:
    def __init__(self, app, port):
        self.app, self.port = app, port
        self.cookies = {}

    def send_request(self, export_format, name, form=None, cookies=None):
        """Send a GET, or a POST if `form` is given."""
        cookies = self.cookies if cookies is None else cookies
        return AsyncHTTPClient().fetch(
            f"http://127.0.0.1:{self.port}/me/nbconvert/offline-{export_format}/{name}",
            method="GET" if form is None else "POST",
            body=None if form is None else urlencode(form),
            headers={"Cookie": "; ".join(f"{k}={v}" for k, v in cookies.items())},
            follow_redirects=False,
            raise_error=False,
            request_timeout=120,
        )

    async def open_export_page(self, export_format, name=NOTEBOOK_NAME):
        """Log in, and return the page with its status, form fields and CSP."""
        token = self.app.identity_provider.token
        response = await self.send_request(
            export_format, f"{quote(name)}?token={token}"
        )
        for cookie in response.headers.get_list("Set-Cookie"):
            key, value = cookie.partition(";")[0].split("=", 1)
            self.cookies[key] = value
        page = BeautifulSoup(response.body, "html.parser")
        form = {field["name"]: field["value"] for field in page("input")}
        policy = response.headers["Content-Security-Policy"]
        return SimpleNamespace(code=response.code, page=page, form=form, policy=policy)

    async def submit_export(self, export_format, name=NOTEBOOK_NAME):
        return await self.send_request(
            export_format,
            quote(name),
            (await self.open_export_page(export_format, name)).form,
        )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root_directory = tmp_path_factory.mktemp("course")
    loop = asyncio.new_event_loop()

    async def start_server():
        config = Config(OfflinePDFExporter=Config(paper="letter"))
        config.ServerApp.jpserver_extensions = {
            "jupyter_lsp": False,  # it starts npm
            "notebook_shim": False,  # it reads the server's deprecated options
        }
        app = ServerApp(root_dir=str(root_directory), base_url="/me/", config=config)
        app.runtime_dir = str(tmp_path_factory.mktemp("runtime"))
        app.initialize([], new_httpserver=False)
        socket, port = bind_unused_port()
        http = HTTPServer(app.web_app)
        http.add_socket(socket)
        return CookieClient(app, port), http

    with mock.patch.object(ServerApp, "init_signal"):  # leave Ctrl-C to pytest
        client, http = loop.run_until_complete(start_server())
    yield SimpleNamespace(
        root_directory=root_directory,
        client=client,
        run_until_complete=loop.run_until_complete,
    )
    http.stop()
    loop.close()


def make_stale_cell(source):
    stale_output = new_output("stream", text="old")
    return make_executed_cell(source, stale_output, tags=["hide-input"])


@pytest.fixture
def popen(server):
    write_notebook(server.root_directory / NOTEBOOK_NAME, make_stale_cell("1"))
    with mock.patch("subprocess.Popen", side_effect=OSError) as popen:
        yield popen


def test_get_renders_form_and_starts_no_subprocess(server, popen):
    response = server.run_until_complete(server.client.open_export_page("pdf"))
    assert NOTEBOOK_NAME in response.page.h1.text
    assert len(response.page.select("form[method=post] button")) == 1
    assert not popen.called


def test_csp_allows_only_the_page_script(server, popen):
    response = server.run_until_complete(server.client.open_export_page("pdf"))
    (script,) = response.page("script")
    digest = base64.b64encode(hashlib.sha256(script.string.encode()).digest()).decode()
    assert f"default-src 'none'; script-src 'sha256-{digest}';" in response.policy


@pytest.mark.parametrize(("name", "code"), [("gone.ipynb", 404), ("a.txt", 400)])
def test_get_rejects_missing_or_non_notebook_path(server, name, code):
    (server.root_directory / "a.txt").touch()
    assert (
        server.run_until_complete(server.client.open_export_page("pdf", name)).code
        == code
    )


@pytest.mark.parametrize(
    "missing_credential", ["login", "xsrf", "kernels", "nbconvert", None]
)
def test_post_requires_authentication_xsrf_and_authorization(
    server, popen, missing_credential
):
    client = server.client

    async def post_export():
        form = (await client.open_export_page("pdf")).form
        cookies = (
            {"_xsrf": client.cookies["_xsrf"]}
            if missing_credential == "login"
            else None
        )
        with mock.patch.object(client.app.authorizer, "is_authorized") as is_allowed:
            is_allowed.side_effect = lambda _, user, action, resource: (
                resource != missing_credential
            )
            form = {} if missing_credential == "xsrf" else form
            return await client.send_request("pdf", quote(NOTEBOOK_NAME), form, cookies)

    is_forbidden = server.run_until_complete(post_export()).code == 403
    assert (is_forbidden, popen.called) == (
        bool(missing_credential),
        not missing_credential,
    )


@requires_quickjs_and_typst
def test_post_returns_export_or_422(server, monkeypatch):
    monkeypatch.chdir(server.root_directory)  # where a student starts JupyterLab
    (server.root_directory / "random.py").write_text(
        "raise SystemExit('Not the real one.')"
    )
    (server.root_directory / "mine.py").write_text("answer = 'new'")
    original_bytes = write_notebook(
        server.root_directory / NOTEBOOK_NAME,
        make_stale_cell("import mine; print(mine.answer)"),
    ).read_bytes()
    write_notebook(
        server.root_directory / "broken.ipynb",
        make_stale_cell("raise ValueError('<b>μ</b> is wrong')"),
    )

    async def export_all():
        submit_export = server.client.submit_export
        await server.client.open_export_page("pdf")  # log in once
        jobs = (
            submit_export("pdf"),
            submit_export("html"),
            submit_export("pdf", "broken.ipynb"),
        )
        return await asyncio.gather(*jobs)

    pdf, html, failure = server.run_until_complete(export_all())
    document = PdfReader(io.BytesIO(pdf.body))
    assert (
        extract_pdf_text(document)
        == extract_html_text(BeautifulSoup(html.body, "html.parser"))
        == "new"
    )
    assert document.pages[0].mediabox[2:] == [612, 792]
    assert document.metadata.title == NOTEBOOK_NAME.removesuffix(".ipynb")
    assert html.headers["Content-Disposition"].startswith("attachment")
    assert pdf.headers["Content-Disposition"].endswith(quote("#2.pdf"))
    assert (server.root_directory / NOTEBOOK_NAME).read_bytes() == original_bytes
    assert not [
        *server.root_directory.glob("*.pdf"),
        *server.root_directory.glob("*.html"),
    ]

    message = BeautifulSoup(failure.body, "html.parser").find(role="alert")
    assert failure.code == 422
    assert message.text.startswith("The export stopped. Cell 1 ")
    assert "Save your changes" in message.text
    assert "ValueError: <b>μ</b> is wrong" in message.text


async def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.02)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_export_is_non_blocking_and_disconnect_kills_kernel(server):
    pid_file = server.root_directory / "pid"
    # The match never ends, and holds the GIL against the kernel's other threads.
    source = """import os, pathlib, re
pathlib.Path('pid').write_text(str(os.getpid()))
re.match('(a+)+b', 'a' * 99)"""
    write_notebook(server.root_directory / "slow.ipynb", make_stale_cell(source))
    client = server.client

    async def start_export_and_disconnect():
        body = urlencode((await client.open_export_page("html", "slow.ipynb")).form)
        cookies = "; ".join(f"{k}={v}" for k, v in client.cookies.items())
        _, connection = await asyncio.open_connection("127.0.0.1", client.port)
        lines = [
            "POST /me/nbconvert/offline-html/slow.ipynb HTTP/1.1",
            f"Host: 127.0.0.1:{client.port}",
            f"Cookie: {cookies}",
            "Content-Type: application/x-www-form-urlencoded",
            f"Content-Length: {len(body)}",
        ]
        connection.write("\r\n".join([*lines, "", body]).encode())
        await wait_until(lambda: pid_file.exists() and pid_file.read_text())
        kernel = psutil.Process(int(pid_file.read_text()))
        processes = [kernel, kernel.parent()]
        assert (await client.open_export_page("html", "slow.ipynb")).code == 200
        assert all(map(is_alive, processes))
        connection.close()
        await wait_until(lambda: not any(map(is_alive, processes)))

    server.run_until_complete(start_export_and_disconnect())
