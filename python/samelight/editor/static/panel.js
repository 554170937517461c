// The side panel: what became of the selected photo, its edit, and the album's settings.
import { checks } from "./checks.js";
import { byId, capitalised, element } from "./dom.js";
import { addSlider } from "./slider.js";
import { store } from "./store.js";

const SLIDERS = { exposure: 3, temperature: 1, tint: 1, contrast: 1, saturation: 1 };
const SWITCHES = { pin: "pinned", keep: "kept", "leave-out": "left_out" };
// The slow ones need the album solved afresh.
const SETTINGS = {
  strength: { label: "Strength", start: 1, hint: "How much of each correction is applied" },
  reach: { label: "Reach of edits", start: 0.5, hint: "At 1, an edit reaches its whole group" },
  keep_look: {
    label: "Milder curves",
    start: 0,
    slow: true,
    hint: "Solves for curves that are nearer to no change (--keep-look)",
  },
  keep_range: {
    label: "Keep dynamic range",
    start: 0,
    slow: true,
    hint: "Holds each photo's black and white points (--keep-range)",
  },
};
const FOLLOWERS = {
  photo: "No other photo follows.",
  linked: "Its group follows.",
  album: "The whole album follows.",
};

for (const [id, max] of Object.entries(SLIDERS)) {
  addSlider("sliders", {
    id,
    max,
    min: -max,
    start: 0,
    label: capitalised(id),
    read: () => store.photo.values[id],
    write: (value, gesture) => store.changePhoto({ [id]: value }, gesture),
  });
}

addSlider("own", {
  id: "own-strength",
  label: "Its strength",
  hint: "How much of this photo's correction is applied. A double click returns to the album's",
  min: 0,
  max: 1,
  start: null,
  read: () => store.photo.values.strength,
  fallback: () => store.album.settings.strength,
  write: (strength, gesture) => store.changePhoto({ strength }, gesture),
});

for (const [id, setting] of Object.entries(SETTINGS)) {
  addSlider("settings", {
    ...setting,
    id,
    min: 0,
    max: 1,
    read: () => store.album.settings[id],
    write: (value, gesture) => store.change({ values: { [id]: value } }, gesture),
  });
}

function describe({ values, edited, group, sets_look, reason }) {
  if (values.left_out) return "Left out: neither used nor exported.";
  if (values.kept) return "Exported untouched. It leads no other.";
  if (edited || values.pinned) {
    const scope = edited ? values.scope : "linked";
    const followers =
      scope === "linked" && group === null ? "It is in no group." : FOLLOWERS[scope];
    return `${values.pinned ? (edited ? "Pinned and edited" : "Pinned") : "Edited"}. ${followers}`;
  }
  if (Object.keys(SLIDERS).some((name) => values[name]))
    return "Follows other edits, as its sliders show.";
  if (sets_look) return "It sets the look of its group.";
  return group === null && reason ? `${capitalised(reason)}.` : "Follows its group.";
}

function showPhoto() {
  const { photo } = store;
  byId("name").textContent = photo.name;
  byId("outcome").textContent = describe(photo);
  for (const [id, name] of Object.entries(SWITCHES)) byId(id).ariaPressed = photo.values[name];
  for (const button of byId("scopes").querySelectorAll("button"))
    button.ariaPressed = button.value === photo.values.scope;
  byId("reset").disabled = !photo.edited;
  // Nothing here could change such a photo.
  for (const id of ["own", "edit"]) byId(id).inert = photo.values.kept || photo.values.left_out;
}

function showChecks() {
  const row = ({ words, harm }) => element("li", { class: harm ? "harm" : "" }, capitalised(words));
  byId("checks").replaceChildren(...checks.of(store.selected).map(row));
}

for (const [id, name] of Object.entries(SWITCHES))
  byId(id).onclick = () => store.changePhoto({ [name]: !store.photo.values[name] });
for (const button of byId("scopes").querySelectorAll("button"))
  button.onclick = () =>
    button.value === store.photo.values.scope || store.changePhoto({ scope: button.value });
byId("reset").onclick = () => store.change({ photo: store.selected, values: {}, reset: true });

store.on("choices selection", showPhoto);
store.on("selection", showChecks);
checks.on("change", showChecks);
store.on("album", () =>
  byId("notes").replaceChildren(...store.album.notes.map((note) => element("li", {}, note))),
);
