// Talking to the server, and telling the visitor when that fails.
const notice = document.querySelector("#notice");

async function answered(request) {
  const response = await request.catch(() => Promise.reject(new Error(notice.dataset.failed)));
  if (response.ok) return response;
  const fault = await response.json().catch(() => ({}));
  throw new Error(fault.detail ?? notice.dataset.failed);
}

export async function fetchJson(url) {
  return (await answered(fetch(url))).json();
}

export async function fetchPage(url) {
  return new DOMParser().parseFromString(await (await answered(fetch(url))).text(), "text/html");
}

/** Keeps a file or blob on the server for a day, and gives the token by which a clause names it. */
export async function upload(file) {
  const body = new FormData();
  body.append("image", file, "example");
  return (await (await answered(fetch("/api/v1/uploads/", { method: "POST", body }))).json()).upload;
}

/** Shows that work is going on, and its error if it fails: in the open dialog, or else at the foot of the page. */
export async function reporting(work) {
  const place = () => document.querySelector("dialog[open] [role=alert]") ?? notice;
  place().textContent = "";
  document.body.classList.add("busy");
  try {
    await work;
  } catch (error) {
    place().textContent = error.message;
  } finally {
    document.body.classList.remove("busy");
  }
}
