// Keeps up with the server, and says what it is doing and whether all is saved.
// A notice is worked out from the present state, so none outlasts its cause.
import { fetchJson } from "./api.js";
import { byId, oneAtATime } from "./dom.js";
import { isDragging } from "./gesture.js";
import { store } from "./store.js";

const [BUSY_MS, IDLE_MS, SETTLE_MS] = [150, 700, 120];
const EXPORT_CUT_SHORT = "The export was cut short, and may lack photos. Export again.";

const { outbox } = store;
let status = { busy: true, stage: "Starting", done: 0, total: 1 };
let fault = ""; // why the server cannot be reached
let message = ""; // on the last thing that was done. It goes with the next
let awaited = 1; // the job whose end is to be told. The first opens the album
let timer = 0;

function showNotice() {
  const [line, bar, close] = byId("notice").children;
  const work = status.busy && `${status.stage} ${status.done} of ${status.total}`;
  const loss = fault && status.busy && status.ready ? `${fault}\n${EXPORT_CUT_SHORT}` : fault;
  const text = loss || work || message;
  if (line.textContent !== text) line.textContent = text;
  byId("notice").hidden = !text;
  Object.assign(bar, { hidden: text !== work, value: status.done / (status.total || 1) });
  close.hidden = text !== message;
  byId("export").disabled = status.busy || !store.album;
}

function showSaving() {
  const count = new Set(outbox.waiting.map((action) => action.step)).size;
  const changes = count === 1 ? "1 change is" : `${count} changes are`;
  byId("saving").textContent = outbox.obstacle ? "Not saved" : count ? "Saving…" : "All saved";
  byId("unsaved").hidden = !outbox.obstacle;
  byId("unsaved").textContent = outbox.obstacle ? `${changes} not saved. ${outbox.obstacle}` : "";
}

export function notify(text) {
  message = text;
  showNotice();
}

export function follow(started) {
  [status, awaited] = [started, started.job];
  notify("");
  pollIn(0);
}

const poll = oneAtATime(async () => {
  try {
    if (outbox.obstacle || !store.album) await outbox.flush();
    const now = await fetchJson("status");
    if (!(now.job < status.job)) status = now;
    const isBehind = !store.album || now.revision !== store.album.revision;
    if (now.ready && isBehind && !outbox.isSending && !isDragging()) await store.load();
    if (status.job === awaited && !status.busy) [message, awaited] = [status.message, null];
    fault = "";
  } catch (error) {
    fault = error.message;
  }
  showNotice();
  pollIn(status.busy && !fault ? BUSY_MS : IDLE_MS);
});

function pollIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(poll, delay);
}

byId("notice").lastElementChild.onclick = () => notify("");
store.on("change", () => notify(""));
outbox.on("refusal", notify);
outbox.on("saving", showSaving);
outbox.on("saving", () => outbox.waiting.length || pollIn(SETTLE_MS));
addEventListener("pointerup", () => pollIn(SETTLE_MS));
addEventListener("unhandledrejection", (event) => fault || notify(event.reason.message));
showSaving();
pollIn(0);
