// Verdicts on the color, shape and texture of each result (regions/verdicts.html), and searching again with them.
import { searchWith } from "../dialogs.js";

const grid = document.querySelector("#results");

for (const bar of document.querySelectorAll(".feedback")) {
  const clause = JSON.parse(bar.dataset.clause);
  const [forget, again] = bar.querySelectorAll("button");
  const groups = `.verdicts[data-chip="${bar.dataset.chip}"]`;
  const keyOf = ({ item, frame }) => `${item}/${frame ?? 0}`;
  const marks = new Map(clause.feedback?.map((mark) => [keyOf(mark), mark]));

  function show() {
    for (const group of grid.querySelectorAll(groups)) {
      const mark = marks.get(keyOf(group.dataset));
      for (const button of group.querySelectorAll("button")) {
        button.ariaPressed = String(mark?.[button.name] === Number(button.value));
      }
    }
  }

  grid.addEventListener("click", ({ target }) => {
    if (!target.matches(`${groups} button`)) return;
    const { item, frame } = target.closest(groups).dataset;
    const key = keyOf({ item, frame });
    const mark = { item: Number(item), frame: Number(frame) || undefined, ...marks.get(key) };
    mark[target.name] = target.ariaPressed === "true" ? undefined : Number(target.value);
    if (mark.color || mark.shape || mark.texture) marks.set(key, mark);
    else marks.delete(key);
    again.hidden = false;
    show();
  });

  const search = (feedback) => searchWith({ ...clause, feedback }, bar.dataset.chip);
  again.addEventListener("click", () => search([...marks.values()].slice(-bar.dataset.most))); // the latest
  forget.addEventListener("click", () => search());
  forget.hidden = !marks.size;
  new MutationObserver(show).observe(grid, { childList: true }); // more results come on scroll
  show();
}
