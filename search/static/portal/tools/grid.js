// A grid whose cells are painted by pointer or keyboard (tools/grid.html).

/**
 * `brush` gives the fields to paint a cell with, and `background` the CSS that pictures them.
 * Returns a function that gives {grid, cells} for a clause.
 */
export function paintGrid(form, clause, brush, background) {
  const board = form.querySelector(".paint-grid");
  const { grid: sizes, erase } = form.elements;
  if (clause) sizes.value = clause.grid;
  let size = Number(sizes.value);
  let painted = new Map(clause?.cells.map(({ row, column, ...fields }) => [row * size + column, fields]));
  const place = (index) => ({ row: Math.floor(index / size), column: index % size });

  function show(cell, index) {
    cell.ariaPressed = String(painted.has(index));
    cell.style.background = painted.has(index) ? background(painted.get(index)) : "";
  }

  function build() {
    board.style.setProperty("--size", size);
    const cells = Array.from({ length: size * size }, (_, index) => {
      const { row, column } = place(index);
      const ariaLabel = board.dataset.cell.replace("{row}", row + 1).replace("{column}", column + 1);
      return Object.assign(document.createElement("button"), { type: "button", tabIndex: index ? -1 : 0, ariaLabel });
    });
    cells.forEach(show);
    board.replaceChildren(...cells);
  }

  function paint(cell) {
    const index = [...board.children].indexOf(cell);
    if (index < 0) return;
    if (erase.checked) painted.delete(index);
    else painted.set(index, brush());
    show(cell, index);
  }

  board.addEventListener("click", (event) => paint(event.target));
  for (const type of ["pointerdown", "pointermove"]) {
    // A finger's events go to the cell that it first touched, so the cell is found by place.
    board.addEventListener(type, (event) => event.buttons === 1 && paint(document.elementFromPoint(event.x, event.y)));
  }
  form.querySelector(".clear").addEventListener("click", () => {
    painted.clear();
    build();
  });
  sizes.addEventListener("change", () => {
    const [before, oldSize] = [painted, size];
    [painted, size] = [new Map(), Number(sizes.value)];
    for (let index = 0; index < size * size; index++) {
      const [row, column] = Object.values(place(index)).map((value) => Math.floor((value * oldSize) / size));
      if (before.has(row * oldSize + column)) painted.set(index, before.get(row * oldSize + column));
    }
    build();
  });
  build();

  return () => {
    if (!painted.size) throw new Error(board.dataset.missing);
    return { grid: size, cells: [...painted].map(([index, fields]) => ({ ...place(index), ...fields })) };
  };
}
