// The server. Addresses are relative, so each carries the secret path of the page.

async function request(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("samelight has stopped. All edits up to now are saved.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function correctionsIn(response) {
  return {
    kinds: response.headers.get("X-Stages").split(","),
    revision: response.headers.get("X-Revision") || null,
    values: new Float32Array(await response.arrayBuffer()),
  };
}

export const fetchStatus = async () => (await request("status")).json();
export const fetchAlbum = async () => (await request("album")).json();
export const fetchCorrections = async () => correctionsIn(await request("corrections"));
export const postChange = async (change) => correctionsIn(await request("change", change));
export const postExport = (folder) => request("export", { folder });

export async function fetchPicture(path) {
  return createImageBitmap(await (await request(path)).blob(), { colorSpaceConversion: "none" });
}
