// The toolbar, the keyboard, and keeping up with the server.
import { fetchStatus, postExport } from "./api.js";
import "./curve.js";
import { byId, isPressed } from "./dom.js";
import { moveSelection, redrawGrid } from "./grid.js";
import "./panel.js";
import { store } from "./store.js";
import { redrawViewer } from "./viewer.js";

const SHORTCUTS = {
  b: "before",
  c: "compare",
  g: "grid-only",
  e: "export",
  p: "pin",
  x: "leave-out",
  r: "reset",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const notice = byId("notice");
let wasBusy = true;

function notify(text, progress = null) {
  const [line, bar] = notice.children;
  notice.hidden = !text;
  line.textContent = text;
  bar.hidden = progress === null;
  bar.value = progress ?? 0;
}

async function poll() {
  try {
    const status = await fetchStatus();
    const isBehind = !store.album || (status.revision !== store.album.revision && !store.isSending);
    if (status.ready && isBehind) await store.load();
    if (status.busy)
      notify(`${status.stage} ${status.done} of ${status.total}`, status.done / status.total);
    else if (wasBusy) notify(status.message);
    wasBusy = status.busy;
    byId("export").disabled = status.busy || !status.ready;
  } catch (error) {
    notify(error.message);
  }
  setTimeout(poll, wasBusy ? 150 : 700);
}

for (const id of ["before", "compare", "grid-only"]) {
  byId(id).onclick = () => {
    byId(id).ariaPressed = !isPressed(id);
    redrawGrid();
    redrawViewer();
  };
}
byId("undo").onclick = () => store.undo();
byId("redo").onclick = () => store.redo();
notice.onclick = () => notify("");

const dialog = byId("export-dialog");
byId("export").onclick = () => {
  byId("folder").value ||= store.album.output;
  dialog.returnValue = "";
  dialog.showModal();
};
dialog.onclose = async () => {
  if (!dialog.returnValue) return;
  await store.saved();
  await postExport(byId("folder").value);
  wasBusy = true;
};

addEventListener("keydown", (event) => {
  if (!store.album || dialog.open || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z" && key !== "y") return;
    byId(key === "y" || event.shiftKey ? "redo" : "undo").click();
  } else if (key in SHORTCUTS) {
    byId(SHORTCUTS[key]).click();
  } else if (event.key in ARROWS && !event.target.matches("input")) {
    moveSelection(...ARROWS[event.key]);
  } else {
    return;
  }
  event.preventDefault();
});
addEventListener("pointerup", () => store.endGesture());
addEventListener("unhandledrejection", (event) => notify(event.reason.message));

store.on("failure", (event) => notify(`That change was not saved. ${event.detail.message}`));
store.on("choices", () => {
  byId("undo").disabled = !store.past.length;
  byId("redo").disabled = !store.future.length;
});
store.on("album", () => {
  const { photos, used } = store.album;
  byId("summary").textContent = `${photos.length} photos · ${used.length} links`;
  document.querySelector("aside").inert = false;
});

document.querySelector("aside").inert = true;
poll();
