// The curve editor. Click adds a point, drag or the arrow keys move it, double-click removes it.
import { byId, clamp, element } from "./dom.js";
import { Gesture } from "./gesture.js";
import { store } from "./store.js";

const [WIDTH, HEIGHT, MIN_GAP, MAX_POINTS] = [256, 160, 0.02, 16];
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const svg = byId("curve");
const line = element("path", { class: "line" });
const gesture = new Gesture(svg);
let channel = "rgb";
let drag = null; // the point's index, and the curve as it was when the drag began

const points = () => store.photo.values[channel];
const handles = () => [...svg.querySelectorAll("circle")];
const setPoints = (changed) => store.changePhoto({ [channel]: changed }, gesture.current());

// A point stays between its neighbours, so the curve never turns back.
function between([x, y], before = [-MIN_GAP, 0], after = [1 + MIN_GAP, 1]) {
  return [
    clamp(x, Math.max(0, before[0] + MIN_GAP), Math.min(1, after[0] - MIN_GAP)),
    clamp(y, before[1], after[1]),
  ];
}

function move(all, index, place) {
  setPoints(all.with(index, between(place, all[index - 1], all[index + 1])));
}

function remove(index) {
  if (index < 0 || points().length <= 2) return;
  setPoints(points().toSpliced(index, 1));
  handles()[Math.max(0, index - 1)].focus();
}

function placeOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
    svg.getScreenCTM().inverse(),
  );
  return [x / WIDTH, 1 - y / HEIGHT];
}

// The slopes of the monotone cubic that the server draws through the points (PCHIP).
function slopesAt(all) {
  const runs = all.slice(1).map(([x], i) => x - all[i][0]);
  const secants = runs.map((run, i) => (all[i + 1][1] - all[i][1]) / run);
  const end = (i, j) =>
    runs.length < 2
      ? secants[0]
      : Math.max(0, secants[i] + (runs[i] * (secants[i] - secants[j])) / (runs[i] + runs[j]));
  const inner = secants.slice(1).map((after, i) => {
    const [first, second] = [2 * runs[i + 1] + runs[i], runs[i + 1] + 2 * runs[i]];
    return (first + second) / (first / secants[i] + second / after);
  });
  return [end(0, 1), ...inner, end(runs.length - 1, runs.length - 2)];
}

function draw() {
  const all = points();
  const slopes = slopesAt(all);
  const at = (x, y) => `${WIDTH * x} ${HEIGHT * (1 - y)}`;
  const pieces = all.slice(1).map(([x, y], i) => {
    const [[fromX, fromY], third] = [all[i], (x - all[i][0]) / 3];
    return `C ${at(fromX + third, fromY + third * slopes[i])} ${at(x - third, y - third * slopes[i + 1])} ${at(x, y)}`;
  });
  line.setAttribute("d", `M ${at(0, all[0][1])} L ${at(...all[0])} ${pieces.join(" ")} H ${WIDTH}`);
  for (const spare of handles().slice(all.length)) spare.remove();
  all.forEach(([x, y], i) => {
    const handle =
      handles()[i] ??
      svg.appendChild(element("circle", { r: 4.5, tabindex: 0, "aria-label": `Point ${i + 1}` }));
    handle.setAttribute("cx", WIDTH * x);
    handle.setAttribute("cy", HEIGHT * (1 - y));
  });
  svg.dataset.channel = channel;
  for (const button of byId("channels").children) button.ariaPressed = button.value === channel;
}

function insert(place) {
  const index = points().findIndex(([x]) => x > place[0]);
  const [before, after] = [points()[index - 1], points()[index]];
  if (!before || after[0] - before[0] < 2 * MIN_GAP || points().length >= MAX_POINTS) return -1;
  setPoints(points().toSpliced(index, 0, between(place, before, after)));
  handles()[index].focus();
  return index;
}

svg.append(
  element("path", {
    class: "guide",
    d: "M0 160 256 0M64 0V160M128 0V160M192 0V160M0 40H256M0 80H256M0 120H256",
  }),
  line,
);
svg.onpointerdown = (event) => {
  if (event.button) return;
  const met = handles().indexOf(event.target);
  const index = met >= 0 ? met : insert(placeOf(event));
  drag = index < 0 ? null : { index, all: points() };
  handles()[index]?.focus();
};
svg.onmousedown = (event) => event.preventDefault(); // it would take the focus from a new point
addEventListener("pointermove", (event) => drag && move(drag.all, drag.index, placeOf(event)));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (drag = null));
store.on("selection history", () => (drag = null));
svg.ondblclick = (event) => {
  const [index, count] = [handles().indexOf(event.target), points().length];
  gesture.retract();
  if (points().length === count) remove(index); // or else its first click had added the point
};
svg.onkeydown = (event) => {
  const index = handles().indexOf(event.target);
  const [point, next, nudge] = [points()[index], points()[index + 1], NUDGES[event.key]];
  if (nudge)
    move(
      points(),
      index,
      point.map((value, axis) => value + nudge[axis] / 100),
    );
  else if (event.key === "Delete" || event.key === "Backspace") remove(index);
  else if (event.key === "Enter" && next)
    insert(point.map((value, axis) => (value + next[axis]) / 2));
  else return;
  event.preventDefault();
  event.stopPropagation();
};

for (const name of ["RGB", "Red", "Green", "Blue"]) {
  const button = byId("channels").appendChild(
    element("button", { value: name.toLowerCase() }, name),
  );
  button.onclick = () => {
    channel = button.value;
    draw();
  };
}

store.on("choices selection", draw);
store.on("selection", () => svg.querySelector(":focus")?.blur());
