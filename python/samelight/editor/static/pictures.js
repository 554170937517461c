// The selected photo's pixels: an overview and, at 100%, the part in view. Event: change.
// Its thumbnail stands in until the overview comes.
import { fetchPicture, fetchThumbnail } from "./api.js";
import { Emitter, oneAtATime } from "./dom.js";
import { frame } from "./frame.js";
import { neighbour } from "./listing.js";
import { renderer } from "./renderer.js";
import { store } from "./store.js";
import { view } from "./view.js";

const [SIDE_STEP, MAX_SIDE] = [256, 3072]; // of an overview
const MARGIN = 192; // pixels round the part in view, so that a short pan needs no more
const KEPT_OVERVIEWS = 4;

// Each of `overview` and `detail` is a picture of the renderer's, with its photo's `index`.
export const pictures = new Emitter();

const overviews = new Map(); // the last few that were asked for, by their addresses

function show(layer, source, index, more) {
  if (index !== store.selected) return;
  renderer().release(pictures[layer]);
  pictures[layer] = { ...renderer().upload(source, more.region), index, ...more };
  pictures.emit("change");
}

function overviewOf(index) {
  const longest = Math.max(...frame.layout.room);
  const side = Math.min(MAX_SIDE, SIDE_STEP * Math.ceil(longest / SIDE_STEP));
  const path = `overview/${index}/${side}`;
  if (!overviews.has(path)) {
    overviews.set(path, fetchPicture(path));
    overviews.get(path).catch(() => overviews.delete(path));
    if (overviews.size > KEPT_OVERVIEWS) overviews.delete(overviews.keys().next().value);
  }
  return overviews.get(path);
}

const loadThumbnail = oneAtATime(async () => {
  const index = store.selected;
  if (pictures.overview?.index === index) return;
  const bitmap = await fetchThumbnail(index);
  if (pictures.overview?.index !== index) show("overview", bitmap, index, { size: "thumbnail" });
});

const loadOverview = oneAtATime(async () => {
  if (view.has("grid-only")) return;
  const index = store.selected;
  const source = await overviewOf(index);
  if (pictures.overview?.source === source) return;
  show("overview", source, index, { size: "preview", source });
  if (index === store.selected) overviewOf(neighbour(1)); // most likely the next to be looked at
});

const contains = ([left, top, width, height], [x, y, w, h]) =>
  left <= x && top <= y && x + w <= left + width && y + h <= top + height;

const loadDetail = oneAtATime(async () => {
  const [index, { detail }] = [store.selected, pictures];
  if (!view.has("zoom") || view.has("grid-only")) return;
  if (detail?.index === index && contains(detail.box, frame.visible())) return;
  const [box, { size }] = [frame.visible(MARGIN), frame.layout];
  const region = box.map((pixels, place) => pixels / size[place % 2]);
  show("detail", await fetchPicture("detail", index, ...box), index, { region, box });
});

function load() {
  if (!store.album) return;
  loadThumbnail();
  loadOverview();
  loadDetail();
}

store.on("album selection", load);
view.on("change", load);
frame.on("move", load);
