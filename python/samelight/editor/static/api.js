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
// The result is a function from a photo's index to its stages.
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
  return (photo) =>
    stages.map(({ kind, shape, size, values }) => ({
      kind,
      shape,
      values: values.subarray(photo * size, (photo + 1) * size),
    }));
}

export const fetchJson = async (path, body) => (await request(path, body)).json();
export const fetchCorrections = () => requestCorrections("corrections");
export const postActions = (body, options) => requestCorrections("change", body, options);

export async function fetchThumbnail(index) {
  const file = await (await request(`thumbnail/${index}`)).blob();
  return createImageBitmap(file, { colorSpaceConversion: "none", premultiplyAlpha: "none" });
}

// A `Picture` of editor/pictures.py.
export async function fetchPicture(...path) {
  const response = await request(path.join("/"));
  const halves = new Uint16Array(await response.arrayBuffer());
  return { ...JSON.parse(response.headers.get("X-Picture")), halves };
}
