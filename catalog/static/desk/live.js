// Keeps #live up to date. Once the server's page no longer has one, the work is over, and the page is loaded anew.
const live = document.querySelector("#live");

async function refresh() {
  if (!document.hidden) {
    const response = await fetch(location.href).catch(() => null);
    if (response?.ok) {
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#live");
      if (!fresh) return location.reload();
      const isInUse = live.contains(document.activeElement) || !getSelection().isCollapsed;
      if (!isInUse && fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
    }
  }
  setTimeout(refresh, 1000 * live.dataset.seconds);
}

if (live) setTimeout(refresh, 1000 * live.dataset.seconds);
