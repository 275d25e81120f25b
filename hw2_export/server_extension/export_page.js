// Submits with fetch, since a plain form cannot detect that its download has finished.
const form = document.querySelector("form");
const button = form.querySelector("button");
const statusElement = document.querySelector("[role=status]");
const errorElement = document.querySelector("[role=alert]");

async function runExport() {
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(location.href, { method: "POST", body });
  if (response.ok) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await response.blob());
    link.textContent = link.download = form.dataset.file;
    // The button stays disabled, since it would miss an edit that is not saved yet.
    const reexportHint =
      "To export again, use JupyterLab's menu, which saves the notebook first. " +
      "Save any other file that you have edited, such as hw1_utils.py, yourself.";
    const message = ` is ready. Look in your downloads. ${reexportHint}`;
    statusElement.replaceChildren(link, message);
    link.click();
  } else if (response.status === 422) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    showError(page.querySelector("[role=alert]").textContent);
  } else {
    showError(`Jupyter answered with error ${response.status}. Use the menu again.`);
  }
}

function showError(message) {
  statusElement.textContent = "";
  errorElement.textContent = message;
  button.disabled = false;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  errorElement.textContent = "";
  statusElement.textContent = "The notebook is running… Close this tab to cancel.";
  await runExport().catch(() =>
    showError("Jupyter did not answer. Is it still running?"),
  );
});
