// The tiles of the listed photos, and moving among them.
import { checks } from "./checks.js";
import { byId, element } from "./dom.js";
import { takeAsPartner } from "./links.js";
import { listing, neighbour } from "./listing.js";
import { labelOf } from "./names.js";
import { store } from "./store.js";
import { keepDrawn } from "./thumbnails.js";
import { view } from "./view.js";

const grid = byId("grid");
const tiles = [];
let layout = "";
let column = null; // that Up and Down keep to, also past a short row

function makeTile(photo, index) {
  const tile = element(
    "div",
    { class: "tile", role: "option", tabindex: -1, "data-index": index, title: photo.name },
    photo.readable ? element("canvas", { width: 1, height: 1 }) : element("p", {}, photo.reason),
    element("span", {}, element("bdi", {}, labelOf(index))),
    element("small"),
  );
  if (!photo.readable) return tile;
  tile.onclick = () => takeAsPartner(index) || store.select(index);
  tile.ondblclick = () => view.set("grid-only", false);
  keepDrawn(tile);
  return tile;
}

function arrange() {
  if (!tiles.length) tiles.push(...store.album.photos.map(makeTile));
  label();
  if (layout === JSON.stringify(listing.sections)) return;
  layout = JSON.stringify(listing.sections);
  grid.replaceChildren(
    ...listing.sections.flatMap(([heading, indices]) => [
      element("h3", {}, `${heading} · ${indices.length}`),
      element("div", { class: "tiles" }, ...indices.map((index) => tiles[index])),
    ]),
  );
  reveal();
}

function badgeOf({ readable, sets_look, edited, values }) {
  if (!readable) return "unreadable";
  if (values.left_out) return "left out";
  if (values.kept) return "kept";
  const badges = [
    sets_look && "sets the look",
    values.pinned && "pinned",
    edited && "edited",
    values.strength !== null && `strength ${values.strength}`,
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
    const reasons = checks.of(index);
    const [note, words] = [tile.lastChild, reasons.map((check) => check.words).join(", ")];
    if (note.textContent !== words)
      Object.assign(note, { textContent: words, className: reasons[0]?.harm ? "harm" : "" });
  });
}

// Scrolls the grid alone. On a phone the page scrolls too, and must stay at the slider in use.
function reveal() {
  const tile = tiles[store.selected];
  if (!tile?.isConnected) return;
  const [inner, outer] = [tile.getBoundingClientRect(), grid.getBoundingClientRect()];
  const overhang = (start, end) =>
    Math.min(0, inner[start] - outer[start]) + Math.max(0, inner[end] - outer[end]);
  grid.scrollBy(overhang("left", "right"), overhang("top", "bottom"));
  if (grid.contains(document.activeElement)) tile.focus({ preventScroll: true });
}

export function moveSelection(across, down) {
  const rows = [...Map.groupBy(listing.order, (index) => tiles[index].offsetTop).values()];
  const row = rows.findIndex((indices) => indices.includes(store.selected));
  if (across || row < 0 || rows.length === 1) return store.select(neighbour(across + down));
  const [wanted, next] = [column ?? rows[row].indexOf(store.selected), rows[row + down]];
  store.select(next?.[Math.min(wanted, next.length - 1)]);
  column = wanted;
}

listing.on("change", arrange);
store.on("choices", label);
store.on("selection", () => {
  column = null;
  reveal();
});
new ResizeObserver(reveal).observe(grid);
