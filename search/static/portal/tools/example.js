// Choosing the example (tools/example.html): an upload, or one of the library's pictures.
import { fetchJson, reporting, upload } from "../server.js";

const PICKS = 18;

/**
 * Calls `changed` whenever the example changes. Returns a function that gives its fields for a clause,
 * {item, frame} or {upload}, and throws if there is none yet.
 */
export function chooseExample(form, clause, changed) {
  const root = form.querySelector(".example");
  const [frame, sources, another] = [".frame", ".sources", ".another"].map((name) => root.querySelector(name));
  let chosen;

  function choose(example) {
    chosen = example;
    frame.hidden = another.hidden = !example;
    sources.hidden = Boolean(example);
    if (example) {
      const stored = `/items/${Number(example.item)}/stills/${Number(example.frame ?? 0)}`;
      frame.querySelector("img").src = `${example.upload ? `/uploads/${example.upload}` : stored}/preview.jpg`;
    } else reporting(offerPicks());
    changed(example);
  }

  async function offerPicks() {
    const items = picturesOnPage();
    if (!items.length) items.push(...(await fetchJson(`/api/v1/items/?limit=${PICKS}`)).results);
    root.querySelector(".picks").replaceChildren(
      ...items.map(({ id, title, name, thumbnail }) => {
        const button = Object.assign(document.createElement("button"), { type: "button" });
        button.append(Object.assign(new Image(), { src: thumbnail, alt: title || name }));
        button.addEventListener("click", () => {
          choose({ item: id });
          frame.focus();
        });
        return button;
      }),
    );
  }

  const take = (file) => file && reporting(upload(file).then((token) => choose({ upload: token })));
  root.querySelector("[type=file]").addEventListener("change", (event) => take(event.target.files[0]));
  root.addEventListener("picture", (event) => take(event.detail));
  another.addEventListener("click", () => choose());
  choose(clause?.upload ? { upload: clause.upload } : clause?.item && { item: clause.item, frame: clause.frame });

  return () => {
    if (!chosen) throw new Error(root.dataset.missing);
    return chosen;
  };
}

function picturesOnPage() {
  return [...document.querySelectorAll(".grid .picture")].slice(0, PICKS).map((link) => ({
    id: Number(link.pathname.split("/")[2]),
    title: link.querySelector(".title").textContent,
    thumbnail: link.querySelector("img").src,
  }));
}

/** Where a pointer is on an element, as fractions from 0 to 1. */
export function pointOn(element, event) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height].map((value) => clamp(value, 0, 1));
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
