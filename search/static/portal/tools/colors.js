// Colors by percentage.
import { offerPaints } from "./paints.js";

const MOST_COLORS = 8;

export function setUp(form, clause) {
  const list = form.querySelector(".amounts");
  const rows = () => [...list.children].map((row) => [...row.querySelectorAll("input"), row.querySelector(".percent")]);

  // The others give way, so that the shares never add up to more than the picture.
  function balance(kept) {
    const others = rows().map(([, share]) => share).filter((share) => share !== kept);
    const sum = () => others.reduce((total, share) => total + share.valueAsNumber, 0);
    while (others.length && sum() + kept.valueAsNumber > 100) {
      const largest = others.reduce((a, b) => (b.valueAsNumber > a.valueAsNumber ? b : a));
      (largest.value === largest.min ? kept : largest).stepDown();
    }
    draw();
  }

  function draw() {
    const bars = rows().map(([color, share, percent]) => {
      percent.textContent = `${share.value}%`;
      const bar = document.createElement("span");
      Object.assign(bar.style, { background: color.value, width: `${share.value}%` });
      return bar;
    });
    form.querySelector(".mix").replaceChildren(...bars);
  }

  function add(color, percent = 40) {
    if (list.children.length >= MOST_COLORS || rows().some(([each]) => each.value === color)) return;
    const row = list.appendChild(form.querySelector("template").content.firstElementChild.cloneNode(true));
    const [swatch, share] = row.querySelectorAll("input");
    [swatch.value, share.value] = [color, percent];
    row.addEventListener("input", () => balance(share));
    row.querySelector("button").addEventListener("click", () => {
      row.remove();
      draw();
    });
    balance(share);
  }

  offerPaints(form, add);
  clause?.colors.forEach(({ color, share }) => add(color, 100 * share));

  return () => {
    if (!list.children.length) throw new Error(list.dataset.missing);
    return { type: "color_amounts", colors: rows().map(([color, share]) => ({ color: color.value, share: share.value / 100 })) };
  };
}
