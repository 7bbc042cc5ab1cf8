// A grid of pictures to tick. Its keys work only while it has the focus.
export const boxes = [...document.querySelectorAll(".tiles input")];
export const keys = {};
export const tileOf = (box) => box.closest("li");
export const isUndecided = (box) => !tileOf(box).classList.contains("decided");
export let current = boxes[0];

const large = document.querySelector("#large");
let lastClicked;

export function moveTo(box) {
  if (!box) return;
  current = box;
  box.focus({ preventScroll: true });
  tileOf(box).scrollIntoView({ block: "nearest" });
  if (large.open) showLarge();
}

function showLarge() {
  large.querySelector("img").src = tileOf(current).dataset.large;
  large.querySelector("p").textContent = tileOf(current).querySelector(".caption").textContent;
}

function step(across, down) {
  const columns = getComputedStyle(current.closest(".tiles")).gridTemplateColumns.split(" ").length;
  moveTo(boxes[boxes.indexOf(current) + (document.dir === "rtl" ? -across : across) + down * columns]);
}

function tickAll() {
  const open = boxes.filter(isUndecided);
  const ticked = !open.every((box) => box.checked);
  for (const box of open) box.checked = ticked;
  chooseScope("ticked");
}

function chooseScope(name) {
  const radio = document.querySelector(`[name=scope][value=${name}]`);
  if (radio) radio.checked = true;
}

// Closing gives the focus back to where it was opened, and the "close" event would come too late to move it on.
function closeLarge() {
  const shown = current;
  large.close();
  moveTo(shown);
}

function toggleLarge() {
  if (large.open) return closeLarge();
  showLarge();
  large.showModal();
}

Object.assign(keys, {
  arrowleft: () => step(-1, 0),
  arrowright: () => step(1, 0),
  arrowup: () => step(0, -1),
  arrowdown: () => step(0, 1),
  a: tickAll,
  z: toggleLarge,
  enter: toggleLarge,
  escape: closeLarge,
  e: () => tileOf(current).querySelector("a").click(),
});

if (boxes.length) {
  for (const part of [document.querySelector(".tiles"), large]) {
    part.addEventListener("keydown", (event) => {
      const act = keys[event.key.toLowerCase()];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    });
  }
  for (const box of boxes) {
    box.addEventListener("focus", () => (current = box));
    box.addEventListener("change", () => chooseScope("ticked"));
    box.closest("label").addEventListener("click", (event) => {
      if (event.target !== box && !event.shiftKey) return; // the label passes the click on to its box
      if (event.shiftKey && lastClicked) {
        if (event.target !== box) event.preventDefault();
        const [first, last] = [lastClicked, box].map((each) => boxes.indexOf(each)).sort((a, b) => a - b);
        for (const each of boxes.slice(first, last + 1)) each.checked = lastClicked.checked;
      }
      lastClicked = box;
    });
  }
  large.addEventListener("click", closeLarge);
  document.querySelector("#tick-all").addEventListener("click", tickAll);
  document.querySelector("[name=best]")?.addEventListener("input", () => chooseScope("best"));
}
