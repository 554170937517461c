// Tells which changes from one control belong together, and so are undone together:
// those of a drag, of a double click, or of a run of key presses.
import { store } from "./store.js";

const PAUSE_MS = 700; // that ends a run of keys
const DOUBLE_CLICK_MS = 500;

let isPointerDown = false;
addEventListener("pointerdown", () => (isPointerDown = true), { capture: true });
for (const name of ["pointerup", "pointercancel", "contextmenu"])
  addEventListener(name, () => (isPointerDown = false), { capture: true });

export const isDragging = () => isPointerDown;

export class Gesture {
  #name = null;
  #changed = -Infinity;
  #pressed = { timeStamp: -Infinity };

  constructor(control) {
    const press = (event) => {
      const { timeStamp, x, y } = this.#pressed;
      const isSecond =
        event.timeStamp - timeStamp < DOUBLE_CLICK_MS && Math.hypot(event.x - x, event.y - y) < 5;
      if (!isSecond) this.#name = null;
      this.#pressed = event;
    };
    control.addEventListener("pointerdown", press, { capture: true });
    store.on("selection", () => (this.#name = null));
  }

  current() {
    if (!isPointerDown && performance.now() - this.#changed > PAUSE_MS) this.#name = null;
    this.#changed = performance.now();
    this.#name ??= crypto.randomUUID();
    return this.#name;
  }

  // For a double click, whose single clicks may have changed something.
  retract() {
    if (this.#name) store.retract(this.#name);
    this.#name = null;
  }
}
