// Deep zoom. The viewer is large, so it loads only when the visitor first zooms.
import { reporting } from "./server.js";

const stage = document.querySelector("#stage");
let opening;

async function openViewer() {
  await new Promise((resolve, reject) => {
    const failed = () => reject(new Error(document.querySelector("#notice").dataset.failed));
    const script = Object.assign(document.createElement("script"), { src: stage.dataset.viewer });
    script.addEventListener("load", resolve);
    script.addEventListener("error", failed);
    document.head.append(script);
  });
  const element = Object.assign(document.createElement("div"), { className: "viewer" });
  stage.prepend(element);
  const viewer = OpenSeadragon({
    element,
    tileSources: stage.dataset.info,
    drawer: "canvas",
    // A picture's first deep tile waits for its pyramid to be built.
    tileRetryMax: 3,
    tileRetryDelay: 3000,
    timeout: 60000,
    showNavigationControl: false,
    maxZoomPixelRatio: 3,
    visibilityRatio: 1,
    minZoomImageRatio: 1,
  });
  viewer.canvas.role = "application";
  viewer.canvas.ariaLabel = stage.querySelector("img").alt;
  viewer.addOnceHandler("tile-drawn", () => stage.classList.add("zoomed"));
  await new Promise((resolve, reject) => {
    viewer.addOnceHandler("open", resolve);
    viewer.addOnceHandler("open-failed", ({ message }) => reject(new Error(message)));
  });
  return viewer;
}

async function zoom(factor, click) {
  opening ??= openViewer().catch((error) => {
    opening = stage.querySelector(".viewer")?.remove(); // the next click tries again
    throw error;
  });
  const viewer = await opening;
  const around = click && viewer.viewport.windowToViewportCoordinates(new OpenSeadragon.Point(click.pageX, click.pageY));
  viewer.viewport.zoomBy(factor, around).applyConstraints();
}

stage?.addEventListener("click", (event) => {
  const asked = event.target.dataset.zoom;
  if (asked === "full") reporting(document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen());
  if (asked) reporting(zoom(Number(asked) || 1));
  else if (event.target.matches("img")) reporting(zoom(2, event));
});
