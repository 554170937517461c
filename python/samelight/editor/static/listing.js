// Which photos the grid shows, under which headings, and in what order. Event: change.
import { checks } from "./checks.js";
import { byId, capitalised, clamp, counted, Emitter } from "./dom.js";
import { store } from "./store.js";

const photoAt = (index) => store.album.photos[index];
const isToCheck = (index) => checks.of(index).length > 0;

const FILTERS = {
  "All photos": () => true,
  "To check": isToCheck,
  "Changed for the worse": (index) => checks.of(index).some((check) => check.harm),
};
const FILTERS_BY_CHOICE = {
  Edited: (index) => photoAt(index).edited,
  Pinned: (index) => photoAt(index).values.pinned,
  Kept: (index) => photoAt(index).values.kept,
  "Left out": (index) => photoAt(index).values.left_out,
  Unreadable: (index) => !photoAt(index).readable,
};
// Each gives a photo's heading, and that heading's rank.
const ORDERS = {
  group(index) {
    const { group } = photoAt(index);
    return group === null ? ["In no group", Number.MAX_VALUE] : [`Group ${group + 1}`, group];
  },
  reason(index) {
    if (!photoAt(index).readable) return ["Unreadable", 2];
    const [first] = checks.of(index);
    return first
      ? [capitalised(first.words), first.harm ? 0 : 1]
      : [checks.areKnown ? "Nothing to check" : "Not checked yet", 3];
  },
  name: () => ["By name", 0],
};

// `sections` are [heading, indices]. `order` has those of their photos that can be selected.
export const listing = Object.assign(new Emitter(), { sections: [], order: [] });

const [filterMenu, orderMenu] = [byId("filter"), byId("order")];
const allPhotos = () => [...store.album.photos.keys()];

function filters() {
  const reasons = new Set(allPhotos().flatMap((index) => checks.of(index).map((c) => c.words)));
  const byReason = [...reasons]
    .sort()
    .map((words) => [capitalised(words), (i) => checks.of(i).some((c) => c.words === words)]);
  return { ...FILTERS, ...Object.fromEntries(byReason), ...FILTERS_BY_CHOICE };
}

// The chosen filter stays in the menu, even once it has no photos.
function showFilters(tests) {
  const chosen = filterMenu.value;
  const options = Object.entries({ ...tests, [chosen]: tests[chosen] ?? (() => false) })
    .map(([name, test]) => [name, allPhotos().filter(test).length])
    .filter(([name, count]) => count || name === chosen)
    .map(([name, count]) => new Option(`${name} (${count})`, name, false, name === chosen));
  const text = options.map((option) => option.text).join("");
  if (text !== filterMenu.textContent) filterMenu.replaceChildren(...options);
}

let held = null; // the selected photo, and its heading

// A photo that has just been mended stays in its place while it is selected, so that work goes on.
function arrange(keepsSelected = true) {
  if (!store.album) return;
  const tests = filters();
  showFilters(tests);
  const passes = tests[filterMenu.value] ?? (() => false);
  const shown = allPhotos().filter((i) => passes(i) || (keepsSelected && i === store.selected));
  const order = ORDERS[orderMenu.value];
  if (!keepsSelected || held?.index !== store.selected || order !== ORDERS.reason)
    held = { index: store.selected, heading: order(store.selected) };
  const headingOf = (index) => (index === held.index ? held.heading : order(index));
  listing.sections = [...Map.groupBy(shown, (index) => headingOf(index)[0])].sort(
    ([, [a]], [, [b]]) => headingOf(a)[1] - headingOf(b)[1],
  );
  listing.order = listing.sections.flatMap(([, each]) => each).filter((i) => photoAt(i).readable);
  const count = allPhotos().filter(isToCheck).length;
  byId("summary").textContent = counted(store.album.photos.length, "photo");
  if (checks.areKnown)
    byId("next-check").textContent = count ? `${count} to check` : "Nothing to check";
  byId("next-check").disabled = !count;
  listing.emit("change");
}

export function neighbour(steps) {
  const { order } = listing;
  return order[clamp(order.indexOf(store.selected) + steps, 0, order.length - 1)] ?? store.selected;
}

// The next or the previous photo that deserves a look, round and round.
export function selectToCheck(direction) {
  if (!listing.order.some(isToCheck)) {
    filterMenu.selectedIndex = 0;
    arrange();
  }
  const order = direction > 0 ? listing.order : listing.order.toReversed();
  const after = order.indexOf(store.selected) + 1;
  store.select([...order.slice(after), ...order.slice(0, after)].find(isToCheck));
}

filterMenu.onchange = () => {
  arrange(false);
  if (!listing.order.includes(store.selected)) store.select(listing.order[0]);
};
orderMenu.onchange = () => arrange(false);
byId("next-check").onclick = () => selectToCheck(1);
store.on("album selection", () => arrange());
checks.on("change", () => arrange());
