// The results page: more on scroll, and the facets in place.
import { fetchPage, reporting } from "./server.js";

const MOST_PAGES = 25; // what the server renders at once, and so what Back can return to
const grid = document.querySelector("#results");
const next = document.querySelector(".paging [rel=next]");
const narrow = document.querySelector("#narrow");

if (next) {
  let pages = Number(grid.dataset.pages);
  const watcher = new IntersectionObserver(
    ([entry]) => entry.isIntersecting && pages < MOST_PAGES && reporting(append()),
    { rootMargin: "1200px" },
  );

  async function append() {
    watcher.disconnect();
    const page = await fetchPage(next.href);
    grid.append(...page.querySelectorAll("#results > li"));
    const here = new URL(location);
    here.searchParams.set("pages", ++pages);
    history.replaceState(null, "", here);
    const following = page.querySelector(".paging [rel=next]");
    if (!following) return next.remove();
    next.href = following.getAttribute("href");
    watcher.observe(next);
  }

  watcher.observe(next);
}

if (narrow) {
  narrow.role = "button";
  narrow.ariaExpanded = "false";
  narrow.addEventListener("click", (event) => {
    event.preventDefault();
    reporting(toggleFacets());
  });
}

async function toggleFacets() {
  const shown = document.querySelector("#facets");
  if (shown) shown.remove();
  else narrow.parentElement.after((await fetchPage(narrow.href)).querySelector("#facets"));
  narrow.ariaExpanded = String(!shown);
}
