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
const EXPORT_CUT_SHORT = "The export was cut short, and may lack photos. Export again.";

const notice = byId("notice");
let wasBusy = true;
let isExporting = false;
let isCutOff = false;
let exportsBegun = 0;

function notify(text, progress = null) {
  const [line, bar] = notice.children;
  notice.hidden = !text;
  line.textContent = text;
  bar.hidden = progress === null;
  bar.value = progress ?? 0;
}

async function poll() {
  try {
    const [begun, status] = [exportsBegun, await fetchStatus()];
    if (store.obstacle) store.saved();
    const isBehind = !store.album || (status.revision !== store.album.revision && !store.isSending);
    if (status.ready && isBehind) await store.load();
    if (begun !== exportsBegun) return poll(); // the status is older than the export
    if (status.busy)
      notify(`${status.stage} ${status.done} of ${status.total}`, status.done / status.total);
    else if (wasBusy || isCutOff) notify(wasBusy ? status.message : "");
    [wasBusy, isExporting, isCutOff] = [status.busy, status.busy && status.ready, false];
    byId("export").disabled = status.busy || !status.ready;
  } catch (error) {
    isCutOff = true;
    notify(isExporting ? `${error.message}\n${EXPORT_CUT_SHORT}` : error.message);
  }
  setTimeout(poll, wasBusy && !isCutOff ? 150 : 700);
}

function showSaving() {
  const { unsavedCount, obstacle } = store;
  const changes = unsavedCount === 1 ? "1 change is" : `${unsavedCount} changes are`;
  byId("saving").textContent = unsavedCount && !obstacle ? "Saving…" : "";
  byId("unsaved").hidden = !obstacle;
  byId("unsaved").textContent = obstacle ? `${changes} not saved. ${obstacle}` : "";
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
  if (!(await store.saved())) return notify("Nothing was exported: some changes are not saved.");
  await postExport(byId("folder").value);
  wasBusy = isExporting = true;
  exportsBegun += 1;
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
addEventListener("beforeunload", (event) => store.unsavedCount && event.preventDefault());
addEventListener("pagehide", () => store.sendAllAtOnce());

store.on("saving", showSaving);
store.on("refusal", (event) => notify(`That change was not saved. ${event.detail.message}`));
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
