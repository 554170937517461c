// The server. Addresses are relative, so each carries the secret path of the page.

// A request that it is no use repeating.
export class Refusal extends Error {}

async function request(path, body, options) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...post, ...options }).catch(() => {
    throw new Error("samelight has stopped, so nothing more can be saved.");
  });
  if (!response.ok) throw new (response.status === 400 ? Refusal : Error)(await response.text());
  return response;
}

// The values of the last stages that came, by their digests. They are not sent again, so an edit
// fetches only its own few.
let lastValues = new Map();

// The reply describes each stage, and then has the values of each that is not held, for all photos.
async function requestCorrections(path, body, options = {}) {
  const held = lastValues;
  const headers = { ...options.headers, "X-Held": [...held.keys()].join(" ") };
  const response = await request(path, body, { ...options, headers });
  const sent = new Float32Array(await response.arrayBuffer());
  let end = 0;
  const stages = JSON.parse(response.headers.get("X-Stages")).map((stage) => {
    const [photos, ...shape] = stage.shape;
    const size = shape.reduce((product, side) => product * side, 1);
    const start = end;
    if (!held.has(stage.digest)) end += photos * size;
    const values = held.get(stage.digest) ?? sent.subarray(start, end);
    return { ...stage, shape, size, values };
  });
  lastValues = new Map(stages.map(({ digest, values }) => [digest, values]));
  return {
    stagesOf: (photo) =>
      stages.map(({ kind, shape, size, values }) => ({
        kind,
        shape,
        values: values.subarray(photo * size, (photo + 1) * size),
      })),
    revision: response.headers.get("X-Revision") || null,
  };
}

export const fetchStatus = async () => (await request("status")).json();
export const fetchAlbum = async () => (await request("album")).json();
export const fetchCorrections = () => requestCorrections("corrections");
export const postExport = (folder) => request("export", { folder });

const PAGE = crypto.randomUUID();

// The request outlives the page. With `serial`, an older change never overtakes a newer one.
export async function postChange({ change, target, serial }) {
  const headers = { "X-Target": `${PAGE} ${target}`, "X-Serial": serial };
  return requestCorrections("change", change, { headers, keepalive: true });
}

export async function fetchPicture(path) {
  return createImageBitmap(await (await request(path)).blob(), { colorSpaceConversion: "none" });
}
