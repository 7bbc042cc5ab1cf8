// The frame around the tools. A tool's module exports `setUp(form, clause)`, which wires up a fresh copy of its
// dialog and returns a function. That function gives the clause as edited, or throws an error to show.
import { fetchPage, reporting } from "./server.js";

/** Runs the page's search with one more chip, or with a new clause in the chip numbered `edit`. */
export function searchWith(clause, edit) {
  const box = new FormData(document.querySelector("#search") ?? undefined);
  const fields = { ...Object.fromEntries(box), clause: JSON.stringify(clause), edit: edit ?? "" };
  const form = Object.assign(document.createElement("form"), { method: "post", action: "/search/", hidden: true });
  for (const [name, value] of Object.entries(fields)) {
    form.append(Object.assign(document.createElement("input"), { name, value }));
  }
  document.body.appendChild(form).submit();
}

export async function openTool(name, clause, edit) {
  const [page, tool] = await Promise.all([fetchPage(`/search/tools/${name}/`), import(`./tools/${name}.js`)]);
  document.querySelector("dialog.tool")?.remove();
  const dialog = document.body.appendChild(page.querySelector("dialog"));
  const form = dialog.querySelector("form");
  const read = await tool.setUp(form, clause);

  dialog.querySelector("header .close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    reporting(Promise.resolve().then(read).then((edited) => searchWith(edited, edit)));
  });
  dialog.showModal();
}

// Back must show the page, not the dialog that was left open on it.
addEventListener("pagehide", () => document.querySelector("dialog.tool")?.remove());
