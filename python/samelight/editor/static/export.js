// The export dialog. It stays open, with the cause, if the export cannot start.
import { fetchJson } from "./api.js";
import { byId, counted, oneAtATime } from "./dom.js";
import { follow } from "./status.js";
import { store } from "./store.js";

const dialog = byId("export-dialog");
const form = dialog.querySelector("form");
const { folder, format, quality, overwrite } = form.elements;

const showPath = oneAtATime(async () => {
  const path = await fetchJson("folder", { folder: folder.value }).catch(() => "");
  byId("full-path").textContent = path;
});

function whatIsWritten() {
  const { photos } = store.album;
  const unreadable = photos.filter((photo) => !photo.readable).length;
  const leftOut = photos.filter((photo) => photo.readable && photo.values.left_out).length;
  const others = [leftOut && `${leftOut} left out`, unreadable && `${unreadable} unreadable`];
  const note = others.some(Boolean) ? ` (not the ${others.filter(Boolean).join(" or the ")})` : "";
  return `Export ${counted(photos.length - leftOut - unreadable, "photo")}${note}`;
}

byId("export").onclick = () => {
  dialog.querySelector("h2").textContent = whatIsWritten();
  folder.value ||= store.album.output;
  overwrite.checked = false;
  byId("export-fault").textContent = "";
  dialog.showModal();
  showPath();
};
folder.oninput = () => {
  byId("export-fault").textContent = "";
  showPath();
};
format.onchange = () => {
  quality.disabled = quality.parentElement.hidden = format.value !== "jpeg";
};
byId("export-cancel").onclick = () => dialog.close();

form.onsubmit = async (event) => {
  event.preventDefault();
  try {
    if (!(await store.outbox.flush()))
      throw new Error("Nothing was exported: some changes are not saved.");
    const request = {
      folder: folder.value,
      format: format.value || null,
      quality: quality.disabled || !quality.value ? null : quality.valueAsNumber,
      overwrite: overwrite.checked,
    };
    follow(await fetchJson("export", request));
    dialog.close();
  } catch (error) {
    byId("export-fault").textContent = error.message;
  }
};
