// Completes words in the search box, as a combobox: arrows choose, Enter searches, Escape closes.
import { fetchJson } from "./server.js";

const PAUSE = 80; // milliseconds without a key before the server is asked

function completeIn(input) {
  const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("words.css", import.meta.url) });
  const list = Object.assign(document.createElement("ul"), { id: "completions", hidden: true });
  document.head.append(styles);
  input.after(list);
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", input.getAttribute("aria-label"));
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  let typed, chosen, timer;

  function show(texts) {
    list.replaceChildren(...texts.map((text, number) => {
      const option = Object.assign(document.createElement("li"), { id: `completion-${number}`, textContent: text });
      option.setAttribute("role", "option");
      return option;
    }));
    list.hidden = !texts.length;
    input.setAttribute("aria-expanded", !list.hidden);
    mark(texts.length);
  }

  // The place after the last option stands for the text as it was typed.
  function mark(place) {
    chosen = place;
    [...list.children].forEach((option, number) => option.setAttribute("aria-selected", number === place));
    if (list.children[place]) input.setAttribute("aria-activedescendant", list.children[place].id);
    else input.removeAttribute("aria-activedescendant");
  }

  async function ask() {
    const text = (typed = input.value);
    const answer = await fetchJson(`/search/completions/?${new URLSearchParams({ q: text })}`).catch(() => null);
    if (input.value === text && document.activeElement === input) show(answer?.completions ?? []);
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden || event.isComposing || !(step || event.key === "Escape")) return;
    event.preventDefault();
    if (!step) return show([]);
    const places = list.children.length + 1;
    mark((chosen + step + places) % places);
    input.value = list.children[chosen]?.textContent ?? typed;
  });
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus until the click
  list.addEventListener("click", (event) => {
    if (event.target === list) return;
    input.value = event.target.textContent;
    show([]);
    input.form.requestSubmit();
  });
  show([]);
}

const input = document.querySelector("#search [name=q]");
if (input && document.activeElement === input) completeIn(input);
else input?.addEventListener("focus", () => completeIn(input), { once: true });
