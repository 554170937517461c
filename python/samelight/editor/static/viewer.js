// The selected photo, large. Each figure holds a sheet of the photo's size, which panning moves.
import { byId, oncePerFrame } from "./dom.js";
import { frame } from "./frame.js";
import { pictures } from "./pictures.js";
import { renderer } from "./renderer.js";
import { store } from "./store.js";
import { view } from "./view.js";

const [original, corrected] = [byId("original"), byId("corrected")];

function setBox(part, box) {
  const [left, top, width, height] = box.map((pixels) => `${pixels / devicePixelRatio}px`);
  Object.assign(part.style, { left, top, width, height });
}

// Before and after lie side by side or one above the other, whichever shows them larger.
function place() {
  if (pictures.overview?.index !== store.selected) return;
  const [{ clientWidth, clientHeight }, [height, width]] = [byId("viewer"), store.photo.shape];
  byId("viewer").classList.toggle("stacked", width / height > clientWidth / clientHeight);
  const { corner, size } = frame.layout;
  for (const sheet of document.querySelectorAll(".sheet")) setBox(sheet, [...corner, ...size]);
}

function drawFigure(figure, stages) {
  const [whole, part] = figure.querySelectorAll("canvas");
  const { overview, detail } = pictures;
  renderer().draw(whole, overview, stages, view.has("clipping"));
  part.hidden = !view.has("zoom") || detail?.index !== overview.index;
  figure.dataset.shows = `${part.hidden ? overview.size : "detail"} ${overview.index}`;
  if (part.hidden) return;
  renderer().draw(part, detail, stages, view.has("clipping"));
  setBox(part, detail.box);
}

const redraw = oncePerFrame(() => {
  if (!pictures.overview || view.has("grid-only")) return;
  const isBefore = view.has("before") && !view.has("compare");
  corrected.querySelector("figcaption").textContent = isBefore ? "Before" : "After";
  place();
  if (view.has("compare")) drawFigure(original, []);
  drawFigure(corrected, isBefore ? [] : store.stagesOf(pictures.overview.index));
});

store.on("corrections", redraw);
pictures.on("change", redraw);
view.on("change", redraw);
frame.on("move", place);
