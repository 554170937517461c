// The tones of the file that would be written, and how much of it is clipped.
import { byId, oncePerFrame } from "./dom.js";
import { pictures } from "./pictures.js";
import { renderer } from "./renderer.js";
import { store } from "./store.js";
import { view } from "./view.js";

const SAMPLE_SIDE = 192;
const [BINS, HEIGHT] = [128, 64];
const NOTABLE = 0.005; // the share of a photo by which clipping must grow to be a warning

// As in the picture's warnings: a highlight is lost if any channel is full, a shadow if all are empty.
function measure(picture, stages) {
  const bytes = renderer().sample(picture, stages, SAMPLE_SIDE);
  const channels = [0, 1, 2].map(() => new Array(BINS).fill(0));
  let [shadows, highlights, count] = [0, 0, 0];
  for (let at = 0; at < bytes.length; at += 4) {
    if (bytes[at + 3] < 255) continue;
    for (let i = 0; i < 3; ++i) channels[i][(bytes[at + i] * BINS) >> 8] += 1;
    const most = Math.max(bytes[at], bytes[at + 1], bytes[at + 2]);
    shadows += most === 0;
    highlights += most === 255;
    count += 1;
  }
  return { channels, shadows: shadows / (count || 1), highlights: highlights / (count || 1) };
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;

const draw = oncePerFrame(() => {
  const picture = pictures.overview;
  if (!picture) return;
  picture.original ??= measure(picture, []);
  const { original } = picture;
  const now = view.has("before") ? original : measure(picture, store.stagesOf(picture.index));
  // A clipped end would dwarf the rest.
  const peak = Math.max(1, ...now.channels.flatMap((counts) => counts.slice(1, -1)));
  now.channels.forEach((counts, i) => {
    const steps = counts.map((count) => `V${HEIGHT * (1 - Math.min(1, count / peak))}h1`);
    byId("histogram").children[i].setAttribute("d", `M0 ${HEIGHT}${steps.join("")}V${HEIGHT}z`);
  });
  for (const end of ["shadows", "highlights"]) {
    byId(end).value = percent(now[end]);
    byId(end).title = `Clipped ${end}. The original has ${percent(original[end])}.`;
    byId(end).classList.toggle("grown", now[end] > original[end] + NOTABLE);
  }
});

store.on("corrections", draw);
pictures.on("change", draw);
view.on("change", draw);
