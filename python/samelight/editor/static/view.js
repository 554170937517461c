// How photos are looked at. Each mode is a button of the toolbar. Event: change.
import { byId, Emitter } from "./dom.js";

class View extends Emitter {
  has(mode) {
    return byId(mode).ariaPressed === "true";
  }

  set(mode, isOn) {
    if (this.has(mode) === isOn) return;
    byId(mode).ariaPressed = isOn;
    document.body.classList.toggle(mode, isOn);
    this.emit("change", mode);
  }
}

export const view = new View();

for (const button of document.querySelectorAll("button.mode"))
  button.onclick = () => view.set(button.id, !view.has(button.id));

// These show only in the large view.
view.on("change", (mode) => {
  if (["zoom", "compare", "clipping", "picker"].includes(mode) && view.has(mode))
    view.set("grid-only", false);
});
