"""Runs MathJax in QuickJS. Other modules see only its MathML and SVG output."""

import json
import threading
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from ...errors import ExportError, make_missing_package_error

TIMEOUT_SECONDS = 30  # per call, since macros can expand exponentially
# The commands of JupyterLab's MathJax 4 that MathJax 3 lacks, and \bm.
MACROS = {
    "AA": r"\mathring{A}",
    "allowbreak": "",
    "bm": [r"\boldsymbol{#1}", 1],
    "break": r"\newline",
    "footnotesize": r"\small",
    "iddots": r"\mathinner{\raise1mu{.}\mkern2mu\raise4mu{.}\mkern2mu\raise7mu{.}}",
    "nobreak": "",
    "oiiint": r"\mathop{\unicode{x2230}\,}\nolimits",
    "oiint": r"\mathop{\unicode{x222F}}\nolimits",
    "textasciitilde": r"\unicode{x7E}",
    "textemdash": "\N{EM DASH}",
    "textendash": "\N{EN DASH}",
    "xlongleftarrow": r"\xleftarrow",
    "xlongrightarrow": r"\xrightarrow",
}


class MathJax:
    """Wraps the thread's engine. Macros and labels persist until the next instance."""

    def __init__(self) -> None:
        self._engine = _start_engine(threading.get_ident())
        self._engine.eval("resetState()")

    def convert_latex_to_mathml(self, latex: str, display: bool) -> str:
        """Return `latex` as MathML. Parse only once, as it may define macros."""
        return self._call_js_function("parseLatex", latex, display)

    def render_last_formula(self) -> str:
        """Return the last parsed formula as SVG; via MathML it would lose spacing."""
        return self._call_js_function("renderLastFormula")

    def render_mathml(self, mathml: str) -> str:
        return self._call_js_function("renderMathml", mathml)

    def _call_js_function(self, name: str, *arguments: str | bool) -> str:
        import quickjs

        function: Callable[..., str] = self._engine.get(name)
        try:
            return function(*arguments)
        except quickjs.JSException as error:
            raise ExportError(_translate_mathjax_error(str(error))) from None


def _translate_mathjax_error(error: str) -> str:
    """Rewrite the JavaScript `error` as a cause and a remedy."""
    error_type, _, cause = error.partition("\n")[0].partition(": ")
    if error_type in ("RangeError", "InternalError"):  # stack overflow, or timeout
        return (
            f"it is nested too deeply, or its macros timed out after {TIMEOUT_SECONDS} "
            "s. Simplify it"
        )
    if cause == "Unterminated comment":
        return (
            r"its % starts a comment that no newline ends. Write \% for a percent "
            "sign, or put the comment at the end of its own line"
        )
    if cause == "MathJax retry":
        return r"the extension in its \require is not available"
    if cause.startswith(("Undefined control sequence", "Unknown environment")):
        return f"{cause}. Check its spelling or, if JupyterLab renders it, rewrite it"
    if cause.endswith("only supported in math mode"):
        return rf"{cause}. Move it outside \text, as in \underline{{\text{{bias}}}}"
    return f"{cause.rstrip('.?')}. Correct it"


@cache
def _start_engine(thread_id: int) -> Any:  # noqa: ANN401
    """Start the engine for `thread_id`. It then has no file or network access."""
    try:
        import quickjs
    except ImportError:
        raise make_missing_package_error("quickjs-ng") from None
    mathjax_directory = files("mathjax").joinpath("static/mathjax/es5")
    engine = quickjs.Context()
    engine.add_callable(
        "readFile", lambda file: mathjax_directory.joinpath(file).read_text()
    )
    setup_script = files(__package__).joinpath("mathjax.js").read_text()
    engine.eval(f"const macros = {json.dumps(MACROS)}; {setup_script}")
    while engine.execute_pending_job():
        pass
    engine.eval("readFile = undefined; applyPatches()")
    engine.set_time_limit(TIMEOUT_SECONDS)
    return engine
