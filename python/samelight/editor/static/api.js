// The server. Addresses are relative, so each carries the secret path of the page.
import { readStages } from "./stages.js";

// A request that it is no use repeating.
export class Refusal extends Error {}

async function request(path, body, options) {
  const post = body && { method: "POST", body: JSON.stringify(body), ...options };
  const response = await fetch(`api/${path}`, post).catch(() => {
    throw new Error("samelight has stopped, so nothing more can be saved.");
  });
  if (!response.ok) throw new (response.status === 400 ? Refusal : Error)(await response.text());
  return response;
}

async function correctionsIn(response) {
  return {
    stagesOf: readStages(JSON.parse(response.headers.get("X-Stages")), await response.arrayBuffer()),
    revision: response.headers.get("X-Revision") || null,
  };
}

export const fetchStatus = async () => (await request("status")).json();
export const fetchAlbum = async () => (await request("album")).json();
export const fetchCorrections = async () => correctionsIn(await request("corrections"));
export const postExport = (folder) => request("export", { folder });

const PAGE = crypto.randomUUID();

// The request outlives the page. With `serial`, an older change never overtakes a newer one.
export async function postChange({ change, target, serial }) {
  const headers = { "X-Target": `${PAGE} ${target}`, "X-Serial": serial };
  return correctionsIn(await request("change", change, { headers, keepalive: true }));
}

export async function fetchPicture(path) {
  return createImageBitmap(await (await request(path)).blob(), { colorSpaceConversion: "none" });
}
