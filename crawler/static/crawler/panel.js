// Keeps a source's panel up to date while its run lasts.
document.addEventListener("DOMContentLoaded", async () => {
  const panel = document.querySelector(".crawl-panel");
  let url = panel?.dataset.refresh;
  while (url) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const response = await fetch(url).catch(() => null);
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".crawl-panel");
    if (!fresh) return; // The login has expired.
    for (const part of panel.querySelectorAll("[data-part]")) {
      update(part, fresh.querySelector(`[data-part="${part.dataset.part}"]`));
    }
    url = fresh.dataset.refresh;
  }
});

// Only what has changed is replaced, and the keyboard's place in it is kept.
function update(part, fresh) {
  const signature = (element) => element.dataset.key ?? element.innerHTML;
  if (signature(part) === signature(fresh)) return;
  const controls = () => [...part.querySelectorAll("a, input[type=submit]")];
  const place = controls().indexOf(document.activeElement);
  part.replaceChildren(...fresh.childNodes);
  controls()[place]?.focus();
}
