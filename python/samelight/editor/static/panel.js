// The side panel: the selected photo's sliders and links, and the album's settings.
import { baseName, byId, element } from "./dom.js";
import { isEdited } from "./grid.js";
import { store } from "./store.js";
import { showSharedWith } from "./viewer.js";

const SLIDERS = { exposure: 3, temperature: 1, tint: 1, contrast: 1, saturation: 1 };
// The last two need the album solved afresh, so they act on release.
const SETTINGS = [
  ["strength", "Strength", 1, "input"],
  ["reach", "Reach of edits", 0.5, "input"],
  ["keep_look", "Keep original look", 0, "change"],
  ["keep_range", "Keep dynamic range", 0, "change"],
];
const NO_EDIT = {
  ...Object.fromEntries(Object.keys(SLIDERS).map((name) => [name, 0])),
  curves: {},
};

// Double-click puts a slider back to `start`.
function addSlider(parent, { id, label, min, max, start, event, read, write }) {
  const input = element("input", {
    id,
    type: "range",
    min,
    max,
    step: 0.01,
    value: start,
    "aria-label": label,
  });
  const output = element("output");
  byId(parent).append(element("div", { class: "slider" }, label, output, input));
  input.addEventListener(event, () => write(input.valueAsNumber));
  input.ondblclick = () => write(start);
  store.on("choices selection", () => {
    input.value = read();
    output.value = `${min < 0 && read() > 0 ? "+" : ""}${read().toFixed(2)}`;
  });
}

for (const [id, max] of Object.entries(SLIDERS)) {
  addSlider("sliders", {
    id,
    max,
    min: -max,
    start: 0,
    event: "input",
    label: id[0].toUpperCase() + id.slice(1),
    read: () => store.photo.edit[id],
    write: (value) =>
      store.change({ photo: store.selected, edit: { ...store.photo.edit, [id]: value } }, id),
  });
}

for (const [id, label, start, event] of SETTINGS) {
  addSlider("settings", {
    id,
    label,
    start,
    event,
    min: 0,
    max: 1,
    read: () => store.album.settings[id],
    write: (value) => store.change({ settings: { [id]: value } }, id),
  });
}

function describe(photo) {
  if (photo.left_out) return "Left out: neither used nor exported.";
  const state = isEdited(photo) ? "Edited" : photo.pinned ? "Pinned" : null;
  if (state)
    return photo.group === null ? `${state}, but in no group.` : `${state}. Its group follows.`;
  if (photo.sets_look) return "Among the best of its group, so it sets the look.";
  return photo.group === null
    ? `Left alone: ${photo.reason ?? "it is in no group"}.`
    : "Follows its group.";
}

function showPhoto() {
  const { photo } = store;
  byId("name").textContent = photo.name;
  byId("outcome").textContent = describe(photo);
  byId("pin").ariaPressed = photo.pinned;
  byId("leave-out").ariaPressed = photo.left_out;
  byId("reset").disabled = !isEdited(photo);
}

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

function neighbourRow(link, weight, isUsed) {
  const other = link.find((end) => end !== store.selected);
  const { name } = store.album.photos[other];
  const isCut = store.isCut(link);
  const button = element(
    "button",
    { "aria-label": `${isCut ? "Restore" : "Cut"} the link to ${name}` },
    isCut ? "Restore" : "Cut",
  );
  button.onclick = () => store.change({ link, cut: !isCut });
  const picture = thumbnailOf(other);
  const share = element("small", {}, `${Math.round(100 * weight)}%`);
  const row = element(
    "li",
    isUsed ? {} : { class: "unused", title: "Not used" },
    picture,
    element("span", { title: name }, baseName({ name })),
    share,
    button,
  );
  row.onpointerenter = button.onfocus = () => showSharedWith(other);
  row.onpointerleave = button.onblur = () => showSharedWith(null);
  return row;
}

function showNeighbours() {
  const { links, used } = store.album;
  const isOwn = (pair) => pair.includes(store.selected);
  const inUse = new Set(used.filter(isOwn).map(String));
  const own = [...links.pairs.keys()]
    .filter((i) => isOwn(links.pairs[i]))
    .sort((a, b) => links.weights[b] - links.weights[a]);
  const rows = own.map((i) =>
    neighbourRow(links.pairs[i], links.weights[i], inUse.has(String(links.pairs[i]))),
  );
  byId("neighbours").replaceChildren(
    ...(rows.length ? rows : [element("li", {}, "No other photo.")]),
  );
}

byId("pin").onclick = () => store.change({ photo: store.selected, pinned: !store.photo.pinned });
byId("leave-out").onclick = () =>
  store.change({ photo: store.selected, left_out: !store.photo.left_out });
byId("reset").onclick = () => store.change({ photo: store.selected, edit: NO_EDIT });

store.on("choices selection", showPhoto);
store.on("album selection", showNeighbours);
store.on("album", () =>
  byId("notes").replaceChildren(...store.album.notes.map((note) => element("li", {}, note))),
);
