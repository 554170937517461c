// The thumbnails, by group. Only those on or near the screen hold a texture or are drawn.
import { fetchPicture } from "./api.js";
import { baseName, byId, element, isPressed, oncePerFrame } from "./dom.js";
import { renderer } from "./renderer.js";
import { store } from "./store.js";

const FRAME_BUDGET_MS = 12;

const grid = byId("grid");
const tiles = [];
const pictures = new Map(); // of the tiles in view, by index; null while loading
const stale = new Set();
let order = [];
let layout = "";

// What does not fit in one frame is drawn in the next, so scrolling and sliders never stall.
const drawStale = oncePerFrame(() => {
  const deadline = performance.now() + FRAME_BUDGET_MS;
  for (const index of stale) {
    if (performance.now() > deadline) return drawStale();
    stale.delete(index);
    const corrections = isPressed("before") ? null : store.corrections;
    if (pictures.get(index))
      renderer().draw(tiles[index].firstChild, pictures.get(index), corrections?.stagesOf(index));
  }
});

export function redrawGrid() {
  for (const index of pictures.keys()) stale.add(index);
  drawStale();
}

async function show(index) {
  pictures.set(index, null);
  const bitmap = await fetchPicture(`thumbnail/${index}`);
  if (pictures.get(index) !== null) return;
  pictures.set(index, renderer().upload(bitmap));
  stale.add(index);
  drawStale();
}

function hide(index) {
  renderer().release(pictures.get(index));
  pictures.delete(index);
  tiles[index].firstChild.getContext("bitmaprenderer").transferFromImageBitmap(null);
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const index = Number(target.dataset.index);
      if (isIntersecting && !pictures.has(index)) show(index);
      if (!isIntersecting && pictures.has(index)) hide(index);
    }
  },
  { root: grid, rootMargin: "200px" },
);

function makeTile(photo, index) {
  const attributes = { class: "tile", role: "option", tabindex: -1, "data-index": index };
  const tile = element(
    "div",
    attributes,
    element("canvas", { width: 1, height: 1 }),
    element("span", {}, baseName(photo)),
  );
  tile.title = photo.readable ? photo.name : `${photo.name}: ${photo.reason}`;
  tile.onclick = () => store.select(index);
  if (photo.readable) observer.observe(tile);
  return tile;
}

function arrange() {
  const { photos } = store.album;
  if (!tiles.length) tiles.push(...photos.map(makeTile));
  const groups = photos.map((photo) => photo.group ?? photos.length);
  if (groups.join() === layout) return;
  layout = groups.join();
  const members = [...Map.groupBy(photos.keys(), (index) => groups[index])].sort(
    ([a], [b]) => a - b,
  );
  order = members.flatMap(([, indices]) => indices).filter((index) => photos[index].readable);
  grid.replaceChildren(
    ...members.flatMap(([group, indices]) => [
      element(
        "h3",
        {},
        `${group < photos.length ? `Group ${group + 1}` : "In no group"} · ${indices.length}`,
      ),
      element("div", { class: "tiles" }, ...indices.map((index) => tiles[index])),
    ]),
  );
}

export const isEdited = ({ edit: { curves, scope, ...sliders } }) =>
  Object.values(sliders).some(Boolean) || Object.keys(curves).length > 0;

function badgeOf(photo) {
  if (!photo.readable) return "unreadable";
  if (photo.left_out) return "left out";
  const badges = [
    photo.sets_look && "sets the look",
    photo.pinned && "pinned",
    isEdited(photo) && "edited",
  ];
  return badges.filter(Boolean).join(", ");
}

function label() {
  store.album.photos.forEach((photo, index) => {
    const [tile, badge, isSelected] = [tiles[index], badgeOf(photo), index === store.selected];
    if (!badge) delete tile.dataset.badge;
    else if (tile.dataset.badge !== badge) tile.dataset.badge = badge;
    if (tile.ariaSelected !== `${isSelected}`)
      Object.assign(tile, { ariaSelected: isSelected, tabIndex: isSelected ? 0 : -1 });
  });
}

export function moveSelection(across, down) {
  const row = getComputedStyle(tiles[store.selected].parentElement).gridTemplateColumns.split(" ");
  const place = order.indexOf(store.selected) + across + down * row.length;
  store.select(order[Math.max(0, Math.min(order.length - 1, place))]);
  tiles[store.selected].focus();
}

store.on("album", arrange);
store.on("choices selection", label);
store.on("corrections", redrawGrid);
