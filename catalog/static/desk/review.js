// Deciding on the review queue. A decided tile stays in its place, so that the grid never shifts under the eye.
import { boxes, current, isUndecided, keys, moveTo, tileOf } from "./tiles.js";

const form = document.querySelector("#review");
const decisions = [];
let sending = Promise.resolve();

function decide(button) {
  const ticked = boxes.filter((box) => box.checked);
  const isUndo = button.value === "review";
  const undone = isUndo && isUndecided(current) ? (decisions.pop() ?? []) : [current];
  const chosen = ticked.length ? ticked : undone;
  if (!chosen.length) return;
  if (!isUndo) decisions.push(chosen);
  for (const box of chosen) {
    box.checked = false;
    tileOf(box).classList.toggle("decided", !isUndo);
  }
  moveTo(isUndo ? chosen[0] : (boxes.slice(boxes.indexOf(current)).find(isUndecided) ?? boxes.find(isUndecided)));
  sending = sending.then(() => send(chosen, button));
}

async function send(chosen, button) {
  const body = new URLSearchParams({ state: button.value, in_place: "" });
  body.append("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  for (const box of chosen) body.append("ids", box.value);
  const response = await fetch("", { method: "POST", body, keepalive: true }).catch(() => null);
  const isSaved = response?.status === 204;
  for (const tile of chosen.map(tileOf)) {
    if (isSaved) {
      tile.dataset.state = button.value;
      Object.assign(tile.querySelector(".badge"), { className: `badge ${button.value}`, textContent: button.dataset.label });
    } else {
      tile.classList.toggle("decided", tile.dataset.state !== "review");
    }
  }
  const said = document.querySelector("#said");
  said.textContent = isSaved ? `${button.dataset.label}: ${chosen.length}` : form.dataset.failed;
  said.className = isSaved ? "" : "errornote";
}

if (form) {
  for (const button of form.querySelectorAll("[data-key]")) keys[button.dataset.key] = () => decide(button);
  keys.n = () => sending.then(() => document.querySelector("[rel=next]")?.click());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    decide(event.submitter);
  });
  boxes[0].focus({ preventScroll: true });
}
