// The selected photo's links: what each rests on, and cutting or adding one.
import { byId, element } from "./dom.js";
import { labelOf } from "./names.js";
import { store } from "./store.js";
import { view } from "./view.js";

const KINDS = {
  texture: (share) => `shares ${Math.max(1, Math.round(100 * share))}% of this photo`,
  backdrop: () => "the same backdrop",
  palette: () => "the same mix of colours",
  given: () => "the same light, as you said",
};

// Kept, since the rows are made again after every change to the album.
const thumbnails = new Map();

function thumbnailOf(index) {
  if (!thumbnails.has(index)) {
    const picture = element("img", { src: `api/thumbnail/${index}`, alt: "", loading: "lazy" });
    picture.onclick = () => store.select(index);
    thumbnails.set(index, picture);
  }
  return thumbnails.get(index);
}

// Dims what the selected photo does not share with another, or nothing.
function showSharedWith(other) {
  const overlay = byId("unshared");
  overlay.hidden = true;
  overlay.onload = other === null ? null : () => (overlay.hidden = false);
  if (other !== null) overlay.src = `api/unshared/${store.selected}/${other}`;
}

function rowOf({ link, other, kind, share, isUsed }) {
  const { cut } = store.valuesOf({ link });
  const [verb, values] =
    kind === "given" ? ["Remove", { joined: false }] : [cut ? "Restore" : "Cut", { cut: !cut }];
  const { name } = store.album.photos[other];
  const button = element("button", { "aria-label": `${verb} the link to ${name}` }, verb);
  button.onclick = () => store.change({ link, values });
  const state = isUsed ? "" : cut ? "cut; " : "not used; ";
  const row = element(
    "li",
    { class: isUsed ? "" : "unused", title: name },
    thumbnailOf(other),
    element("span", {}, labelOf(other), element("small", {}, state + KINDS[kind](share))),
    button,
  );
  if (kind !== "texture") return row;
  row.onpointerenter = button.onfocus = () => showSharedWith(other);
  row.onpointerleave = button.onblur = () => showSharedWith(null);
  return row;
}

// Those made by hand come first, and stand in for any that was found between the same photos.
function ownLinks() {
  const { pairs, coverage, kinds, used } = store.album.links;
  const [inUse, own] = [new Set(used), store.selected];
  const otherOf = (link) => link.find((end) => end !== own);
  const joins = store.album.joins
    .filter((link) => link.includes(own))
    .map((link) => ({ link, other: otherOf(link), kind: "given", isUsed: true }));
  const found = pairs.flatMap((link, i) => {
    if (!link.includes(own) || joins.some((join) => join.other === otherOf(link))) return [];
    const share = coverage[i][link.indexOf(own)];
    return { link, other: otherOf(link), share, kind: kinds[i], isUsed: inUse.has(i) };
  });
  return [...joins, ...found.sort((a, b) => b.share - a.share)];
}

let listed = "";

function showLinks() {
  const links = ownLinks();
  const state = JSON.stringify([links, store.album.cuts]);
  if (state === listed) return; // or the row under the pointer would lose its hover and focus
  listed = state;
  showSharedWith(null);
  const rows = links.length ? links.map(rowOf) : [element("li", {}, "No other photo.")];
  byId("neighbours").replaceChildren(...rows);
}

// Tells whether a click on a photo was the answer to "the same light as which?".
export function takeAsPartner(index) {
  if (!view.has("join")) return false;
  view.set("join", false);
  if (index !== store.selected)
    store.change({ link: [store.selected, index], values: { joined: true } });
  return true;
}

store.on("album selection", showLinks);
store.on("selection", () => view.set("join", false));
