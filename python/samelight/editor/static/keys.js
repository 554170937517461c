// The keyboard. A button's shortcut is its `aria-keyshortcuts`.
import { byId } from "./dom.js";
import { moveSelection } from "./grid.js";
import { selectToCheck } from "./listing.js";
import { store } from "./store.js";
import { view } from "./view.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A layout without Latin letters gives those of the same keys on a US keyboard.
function letterOf({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  return /^[\p{L}\p{M}]$/u.test(key) ? code.match(/^Key(.)$/)?.[1] : undefined;
}

function actionFor(event) {
  const letter = letterOf(event);
  const press = (button) => button && (() => button.click());
  if (event.ctrlKey || event.metaKey) {
    const isRedo = letter === "Y" || (letter === "Z" && event.shiftKey);
    return press(isRedo ? byId("redo") : letter === "Z" && byId("undo"));
  }
  if (event.key in ARROWS)
    return !event.target.matches("input, select") && (() => moveSelection(...ARROWS[event.key]));
  if (event.key === "Escape") return leaveTools;
  if (letter === "N") return () => selectToCheck(event.shiftKey ? -1 : 1);
  return !event.repeat && press(document.querySelector(`[aria-keyshortcuts="${letter}"]`));
}

function leaveTools() {
  for (const mode of ["picker", "join", "zoom"]) view.set(mode, false);
  document.activeElement.blur();
}

addEventListener("keydown", (event) => {
  if (!store.album || document.querySelector("dialog[open]") || event.altKey) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// After the mouse, the arrows go back to the photos. A control reached by Tab keeps them.
let isByPointer = false;
addEventListener("pointerdown", () => (isByPointer = true));
addEventListener("keydown", () => (isByPointer = false));
addEventListener("pointerup", () => document.querySelector("[type=range]:focus")?.blur());
addEventListener(
  "change",
  ({ target }) => isByPointer && target.matches("select") && target.blur(),
);

for (const button of document.querySelectorAll("[aria-keyshortcuts]"))
  button.title += ` (${button.getAttribute("aria-keyshortcuts")})`;
