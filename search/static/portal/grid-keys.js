// Arrow keys move between the pictures of a grid, and between the cells of a painted one.
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const CELLS = ".grid .picture, .paint-grid button, .picks button";

document.addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS) || event.altKey || event.metaKey || !event.target.matches(CELLS)) return;
  const cells = [...event.target.closest(".grid, .paint-grid, .picks").querySelectorAll(CELLS)];
  const [across, down] = ARROWS[event.key];
  const target = across ? cells[cells.indexOf(event.target) + across] : nearestInNextRow(event.target, cells, down);
  if (!target) return;
  event.preventDefault();
  target.focus();
});

function nearestInNextRow(cell, cells, direction) {
  const from = cell.getBoundingClientRect();
  const middle = (box) => box.left + box.width / 2;
  const [nearest] = cells
    .map((other) => ({ other, box: other.getBoundingClientRect() }))
    .map(({ other, box }) => ({ other, down: (box.top - from.top) * direction, across: middle(box) - middle(from) }))
    .filter(({ down }) => down > 4)
    .sort((a, b) => Math.round((a.down - b.down) / 8) || Math.abs(a.across) - Math.abs(b.across));
  return nearest?.other;
}
