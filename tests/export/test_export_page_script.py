"""The states of the export page's script, run in QuickJS against a DOM stub."""

import json

import pytest
from export_helpers import requires_quickjs_and_typst

from hw2_export.server_extension.export_page import SCRIPT

pytestmark = requires_quickjs_and_typst

DOM_STUB = """
var submit, resolveFetch, rejectFetch, downloads = [];
var page = {
  form: {
    dataset: { file: "hw.pdf" },
    querySelector: () => page.button,
    addEventListener: (_, listener) => (submit = listener),
  },
  button: { disabled: false },
  "[role=alert]": { textContent: "" },
  "[role=status]": {
    replaceChildren(link, text) { this.textContent = link.textContent + text; },
  },
};
var document = {
  querySelector: (selector) => page[selector],
  createElement: () => ({ click() { downloads.push(this.download); } }),
};
var location = {}, URL = { createObjectURL() {} };
var FormData = class {}, URLSearchParams = class {};
var DOMParser = class {
  parseFromString = (textContent) => ({ querySelector: () => ({ textContent }) });
};
var fetch = () =>
  new Promise((...callbacks) => ([resolveFetch, rejectFetch] = callbacks));
"""
GET_STATE = """JSON.stringify([page.button.disabled, page["[role=status]"].textContent,
  page["[role=alert]"].textContent, downloads])"""
CLICK = "submit({ preventDefault() {} })"


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (
            "resolveFetch({ status: 422, text: () => 'Cell 3 raised.' })",
            "Cell 3 raised.",
        ),
        ("resolveFetch({ status: 403 })", "error 403"),
        ("rejectFetch()", "did not answer"),
    ],
)
def test_failed_export_can_be_retried(failure, message):
    import quickjs

    context = quickjs.Context()

    def evaluate_and_get_state(action):
        context.eval(action)
        while context.execute_pending_job():
            pass
        return json.loads(context.eval(GET_STATE))

    is_disabled, status, alert, _ = running_state = evaluate_and_get_state(
        DOM_STUB + SCRIPT + CLICK
    )
    assert (is_disabled, "running" in status, alert) == (True, True, "")
    is_disabled, status, alert, _ = evaluate_and_get_state(failure)
    assert (is_disabled, status, message in alert) == (False, "", True)
    assert evaluate_and_get_state(CLICK) == running_state
    is_disabled, status, alert, downloads = evaluate_and_get_state(
        "resolveFetch({ ok: true, blob() {} })"
    )
    assert (is_disabled, alert, downloads) == (True, "", ["hw.pdf"])
    assert status.startswith("hw.pdf is ready")
    assert "menu, which saves the notebook first. Save any other file" in status
