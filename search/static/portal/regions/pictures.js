// Pictures from the server, and canvases that are never shown.

export async function loadPicture(url) {
  const picture = Object.assign(new Image(), { src: url });
  await picture.decode().catch(() => Promise.reject(new Error(document.querySelector("#notice").dataset.failed)));
  return picture;
}

export function scratchContext(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true });
}
