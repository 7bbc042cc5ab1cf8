// What every page does. Each part enhances something that also works, or is hidden, without it.
import "./complete.js";
import "./grid-keys.js";
import "./results.js";
import { openTool } from "./dialogs.js";
import { reporting, upload } from "./server.js";

document.addEventListener("click", (event) => {
  const opener = event.target.closest("button[data-tool]");
  if (opener) {
    const { tool, clause, edit } = opener.dataset;
    reporting(openTool(tool, clause && JSON.parse(clause), edit));
  }
  for (const menu of document.querySelectorAll(".chip details[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && event.target.closest(".chip details[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// A picture that is dropped or pasted anywhere becomes the example: of the open tool, or else of a new search.
function takePicture(event, transfer) {
  const [file] = transfer.files;
  if (!file) return;
  event.preventDefault();
  const example = document.querySelector("dialog[open] .example");
  if (example) example.dispatchEvent(new CustomEvent("picture", { detail: file }));
  else reporting(upload(file).then((token) => openTool("picture", { type: "similar", upload: token })));
}

document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => takePicture(event, event.dataTransfer));
document.addEventListener("paste", (event) => takePicture(event, event.clipboardData));
