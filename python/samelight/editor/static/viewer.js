// The selected photo, large. Its thumbnail stands in until the sharp picture arrives.
import { fetchPicture } from "./api.js";
import { byId, isPressed, oncePerFrame } from "./dom.js";
import { renderer } from "./renderer.js";
import { store } from "./store.js";

let shown = { index: -1, picture: null };
let wanted = -1;

export const redrawViewer = oncePerFrame(() => {
  byId("viewer").hidden = isPressed("grid-only");
  byId("original").hidden = !isPressed("compare");
  const { index, picture } = shown;
  if (!picture || isPressed("grid-only")) return;
  if (isPressed("compare")) renderer().draw(byId("original").firstElementChild, picture);
  const corrections = isPressed("before") ? null : store.corrections;
  renderer().draw(byId("corrected").firstElementChild, picture, corrections?.stagesOf(index));
  byId("corrected").dataset.shows = `${shown.size} ${index}`;
});

async function showSelected() {
  if (wanted === store.selected) return;
  const index = store.selected;
  wanted = index;
  for (const size of ["thumbnail", "preview"]) {
    const bitmap = await fetchPicture(`${size}/${index}`);
    if (wanted !== index) return;
    renderer().release(shown.picture);
    shown = { index, size, picture: renderer().upload(bitmap) };
    redrawViewer();
  }
}

// Dims what the selected photo does not share with another, or nothing.
export function showSharedWith(other) {
  const overlay = byId("unshared");
  overlay.hidden = true;
  overlay.onload = other === null ? null : () => (overlay.hidden = false);
  if (other !== null) overlay.src = `api/unshared/${store.selected}/${other}`;
}

store.on("album selection", showSelected);
store.on("selection", () => showSharedWith(null));
store.on("corrections", redrawViewer);
