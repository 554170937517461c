// Starts the page's parts, each of which listens to the store.
import "./curve.js";
import { byId } from "./dom.js";
import "./export.js";
import "./histogram.js";
import "./keys.js";
import "./panel.js";
import "./picker.js";
import { store } from "./store.js";
import "./viewer.js";

byId("undo").onclick = () => store.undo();
byId("redo").onclick = () => store.redo();

store.on("choices", () => {
  byId("undo").disabled = !store.past.length;
  byId("redo").disabled = !store.future.length;
});
store.on("album", () => {
  for (const part of document.querySelectorAll("nav, #album, aside")) part.inert = false;
});
