// A slider with its name and number. A double click puts it back to `start`.
import { byId, element } from "./dom.js";
import { Gesture } from "./gesture.js";
import { store } from "./store.js";

// `read` gives its value, and `write` takes a value and a gesture. A `slow` one acts on release.
// While the value is null, it shows its `fallback`.
export function addSlider(parent, options) {
  const { id, label, hint, min, max, start, slow, read, write, fallback } = options;
  const input = element("input", { id, type: "range", min, max, step: 0.01, "aria-label": label });
  const output = element("output");
  const row = element("div", { class: "slider", title: hint ?? "" }, label, input, output);
  const gesture = new Gesture(input);
  byId(parent).append(row);

  function showNumber(value) {
    const rounded = Math.round(100 * value) / 100 + 0; // not -0
    output.value = `${min < 0 && rounded > 0 ? "+" : ""}${rounded.toFixed(2)}`;
  }

  input.addEventListener("input", () => showNumber(input.valueAsNumber));
  input.addEventListener(slow ? "change" : "input", () =>
    write(input.valueAsNumber, gesture.current()),
  );
  row.ondblclick = () => {
    gesture.retract();
    if (read() !== start) write(start);
  };
  store.on("choices selection", () => {
    const value = read() ?? fallback();
    input.value = value;
    showNumber(value);
    row.classList.toggle("moved", read() !== start);
  });
}
