// Pick regions of a picture. Each region is a checkbox too, for keyboards and screen readers.
import { ARROWS } from "../grid-keys.js";
import { LabelMap } from "../regions/label-map.js";
import { offerWeights } from "../regions/weights.js";
import { reporting } from "../server.js";
import { chooseExample, pointOn } from "./example.js";

const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" }).format;

function mapUrl({ item, frame, upload }) {
  return upload ? `/api/v1/uploads/${upload}/regions.png` : `/api/v1/items/${Number(item)}/regions.png?frame=${Number(frame ?? 0)}`;
}

export function setUp(form, clause) {
  const [frame, list, status] = [".frame", ".region-list", ".picked"].map((name) => form.querySelector(name));
  const overlay = frame.appendChild(Object.assign(document.createElement("canvas"), { className: "regions" }));
  const picked = new Set();
  let map, hovered, shown;
  // The first example comes with the clause's points, and its feedback holds until the regions change.
  let { points = [], feedback } = clause ?? {};

  function show() {
    overlay.hidden = !map;
    map?.draw(overlay, picked, hovered);
    for (const box of list.children) box.checked = picked.has(Number(box.value));
    const count = picked.size ? status.dataset.some.replace("{count}", picked.size) : status.dataset.none;
    if (status.textContent !== count) status.textContent = count;
  }

  function hover(number) {
    if (number === hovered) return;
    hovered = number;
    show();
  }

  function toggle(number) {
    if (!number) return;
    if (!picked.delete(number)) picked.add(number);
    points = map.regions.filter((region) => picked.has(region.number)).map(({ point }) => point.map((value) => Number(value.toFixed(3))));
    feedback = undefined;
    show();
  }

  function checkbox({ number, share, point: [across, down] }) {
    const words = { number, share: percent(share), across: percent(across), down: percent(down) };
    const ariaLabel = list.dataset.name.replace(/{(\w+)}/g, (_, name) => words[name]);
    return Object.assign(document.createElement("input"), { type: "checkbox", value: number, ariaLabel });
  }

  async function load(example) {
    const loaded = await LabelMap.load(mapUrl(example));
    if (example !== shown) return;
    map = loaded;
    frame.style.setProperty("--ratio", map.width / map.height);
    list.replaceChildren(...map.regions.map(checkbox));
    for (const point of points) picked.add(map.at(point));
    show();
  }

  const example = chooseExample(form, clause, (chosen) => {
    if (shown) [points, feedback] = [[]];
    [shown, map] = [chosen];
    picked.clear();
    list.replaceChildren();
    show();
    if (chosen) reporting(load(chosen));
  });
  const weights = offerWeights(form, clause);

  frame.tabIndex = -1;
  overlay.addEventListener("pointermove", (event) => hover(map.at(pointOn(overlay, event))));
  overlay.addEventListener("pointerleave", () => hover());
  overlay.addEventListener("click", (event) => toggle(map.at(pointOn(overlay, event))));
  list.addEventListener("focusin", (event) => hover(Number(event.target.value)));
  list.addEventListener("focusout", () => hover());
  list.addEventListener("change", (event) => toggle(Number(event.target.value)));
  list.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [boxes, [across, down]] = [[...list.children], ARROWS[event.key]];
    boxes.at((boxes.indexOf(event.target) + across + down) % boxes.length).focus();
  });

  return () => ({ type: "regions", ...example(), points: points.length ? points : undefined, weights: weights(), feedback });
}
