// The grey picker. The server finds the sliders, and they are then set like any others.
import { fetchJson } from "./api.js";
import { frame } from "./frame.js";
import { notify } from "./status.js";
import { store } from "./store.js";
import { view } from "./view.js";

frame.on("pick", async (place) => {
  const [photo, { scope }] = [store.selected, store.photo.values];
  await store.outbox.flush();
  try {
    store.change({ photo, scope, values: await fetchJson("grey", { photo, place }) });
    view.set("picker", false);
  } catch (error) {
    notify(error.message); // the picker stays, for another spot
  }
});

store.on("selection", () => view.set("picker", false));
