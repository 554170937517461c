// Draws the grid's canvases. Only those on or near the screen hold a texture.
import { fetchThumbnail } from "./api.js";
import { byId, oncePerFrame } from "./dom.js";
import { renderer } from "./renderer.js";
import { store } from "./store.js";
import { view } from "./view.js";

const FRAME_BUDGET_MS = 12;

const canvases = [];
const pictures = new Map(); // of the tiles in view, by index; null while loading
const stale = new Set();

// What does not fit in one frame is drawn in the next, so scrolling and sliders never stall.
const drawStale = oncePerFrame(() => {
  const deadline = performance.now() + FRAME_BUDGET_MS;
  for (const index of stale) {
    if (performance.now() > deadline) return drawStale();
    stale.delete(index);
    const stages = view.has("before") ? [] : store.stagesOf(index);
    if (pictures.get(index)) renderer().draw(canvases[index], pictures.get(index), stages);
  }
});

function redraw() {
  for (const index of pictures.keys()) stale.add(index);
  drawStale();
}

async function show(index) {
  pictures.set(index, null);
  const bitmap = await fetchThumbnail(index);
  if (pictures.get(index) !== null) return;
  pictures.set(index, renderer().upload(bitmap));
  stale.add(index);
  drawStale();
}

function hide(index) {
  renderer().release(pictures.get(index));
  pictures.delete(index);
  canvases[index].getContext("bitmaprenderer").transferFromImageBitmap(null);
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const index = Number(target.dataset.index);
      if (isIntersecting && !pictures.has(index)) show(index);
      if (!isIntersecting && pictures.has(index)) hide(index);
    }
  },
  { root: byId("grid"), rootMargin: "200px" },
);

export function keepDrawn(tile) {
  canvases[tile.dataset.index] = tile.querySelector("canvas");
  observer.observe(tile);
}

store.on("corrections", redraw);
view.on("change", (mode) => mode === "before" && redraw());
