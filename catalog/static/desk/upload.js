// Sends dropped or chosen files one to a request, so that a bad file or a lost connection costs only that file.
const AT_A_TIME = 2;
const form = document.querySelector("#upload");
const bar = form.querySelector("progress");
const waiting = [];
const count = { done: 0, total: 0, failed: 0 };
let sending = 0;

function add(file, folder = "") {
  if (file.name.startsWith(".")) return;
  const body = new FormData(form); // the collection that was chosen when it was dropped
  body.set("files", file, file.name);
  body.set("folder", folder);
  body.set("in_place", "");
  waiting.push(body);
  count.total++;
  report();
  if (sending < AT_A_TIME) sendWaiting();
}

async function sendWaiting() {
  sending++;
  while (waiting.length) {
    const body = waiting.shift();
    const outcome = (await send(body).catch(() => null)) ?? unsent(body.get("files").name);
    document.querySelector("#outcomes").prepend(outcome);
    count.done++;
    count.failed += outcome.className === "failed";
    report();
  }
  sending--;
}

async function send(body) {
  const response = await fetch("", { method: "POST", body });
  if (!response.ok || response.redirected) return null;
  return new DOMParser().parseFromString(await response.text(), "text/html").querySelector("li");
}

function unsent(name) {
  const line = Object.assign(document.createElement("li"), { className: "failed" });
  line.append(Object.assign(document.createElement("b"), { textContent: name }), form.dataset.failed);
  return line;
}

function report() {
  Object.assign(bar, { hidden: false, max: count.total, value: count.done });
  form.querySelector("#said").textContent = form.dataset.progress.replace(/\{(\w+)\}/g, (_, name) => count[name]);
}

async function addEntry(entry) {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) return entry.file((file) => add(file, entry.fullPath.slice(1, -entry.name.length)));
  const reader = entry.createReader();
  // A reader gives about a hundred entries a call, and then none.
  for (let some; (some = await new Promise((resolve) => reader.readEntries(resolve))).length; ) some.forEach(addEntry);
}

form.elements.files.addEventListener("change", ({ target }) => {
  const files = [...target.files];
  target.value = "";
  for (const file of files) add(file);
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", () => form.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  form.classList.remove("dragging");
  for (const item of event.dataTransfer.items) {
    const entry = item.webkitGetAsEntry();
    if (entry) addEntry(entry);
    else if (item.kind === "file") add(item.getAsFile());
  }
});
addEventListener("beforeunload", (event) => sending && event.preventDefault());
