// Sends one file by tus. It resumes after a dropped link, a server restart, or a reload once the file is chosen again.

const ENDPOINT = "/api/v1/uploads/";
const REQUEST_BYTES = 32 * 2 ** 20; // small enough for most proxies
const STALL_MS = 60_000;
const LONGEST_PAUSE_MS = 10_000;
const SIGNED_OUT = "You were signed out. Sign in and choose the file again.";

class Refusal extends Error {}

/** Tells the server which files are coming. Resolves with their folder, and the name of each that it still needs. */
export async function announce(url, folder, files, onWait, signal) {
  const body = new FormData();
  const listing = files.map(([name, file]) => ({ name, stamp: `${file.size} ${file.lastModified}` }));
  body.set("folder", folder);
  body.set("files", new Blob([JSON.stringify(listing)]));
  for (let pause = 500; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    signal.throwIfAborted();
    const answer = await request("POST", url, {}, body, null, signal).catch(onWait);
    if (answer && !answer.responseURL.endsWith(url)) throw new Refusal(SIGNED_OUT);
    if (answer?.status === 200) return JSON.parse(answer.responseText);
    if (answer) throw refusal(answer);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

/** Resolves with the upload's id. `report(sent, waiting)` tells the bytes sent, and whether the link is down. */
export async function send(file, metadata, report, signal) {
  const key = `tus ${JSON.stringify([metadata, file.size, file.lastModified])}`;
  for (let pause = 500, offset = 0; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      signal.throwIfAborted();
      let url;
      [url, offset] = await begin(key, file, metadata);
      while (offset < file.size) {
        offset = await sendPiece(url, file, offset, report, signal);
        pause = 500;
      }
      localStorage.removeItem(key);
      return url.split("/").at(-2);
    } catch (error) {
      if (error instanceof Refusal || signal.aborted) throw error;
      await stillReadable(file);
      report(offset, true);
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

async function begin(key, file, metadata) {
  const known = localStorage.getItem(key);
  const head = known && (await request("HEAD", known, {}));
  if (head?.status === 200) return [known, Number(head.getResponseHeader("Upload-Offset"))];
  const pairs = Object.entries(metadata).map(([name, text]) => `${name} ${base64(text)}`);
  const created = await request("POST", ENDPOINT, { "Upload-Length": file.size, "Upload-Metadata": pairs.join(",") });
  if (created.status !== 201) throw refusal(created);
  localStorage.setItem(key, created.getResponseHeader("Location"));
  return [created.getResponseHeader("Location"), 0];
}

async function sendPiece(url, file, offset, report, signal) {
  const headers = { "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
  const piece = file.slice(offset, offset + REQUEST_BYTES);
  signal.throwIfAborted();
  const answer = await request("PATCH", url, headers, piece, (sent) => report(offset + sent, false), signal);
  if (answer.status === 409) throw new Error("The offset has moved.");
  if (answer.status !== 204) throw refusal(answer);
  return Number(answer.getResponseHeader("Upload-Offset"));
}

/** Rejects on what is worth trying again: no answer, a stalled link, or a server that is starting. */
function request(method, url, headers, body, onSent, signal) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    const abort = () => call.abort();
    let stall = setTimeout(abort, STALL_MS);
    signal?.addEventListener("abort", abort);
    call.open(method, url);
    const all = { ...headers, "Tus-Resumable": "1.0.0", ...JSON.parse(document.body.getAttribute("hx-headers")) };
    for (const [name, value] of Object.entries(all)) call.setRequestHeader(name, value);
    call.upload.onprogress = (event) => {
      clearTimeout(stall);
      stall = setTimeout(abort, STALL_MS);
      onSent?.(event.loaded);
    };
    call.onloadend = () => {
      clearTimeout(stall);
      signal?.removeEventListener("abort", abort);
      if ([0, 500, 502, 503, 504].includes(call.status)) reject(new Error("No answer."));
      else resolve(call);
    };
    call.send(body);
  });
}

async function stillReadable(file) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Refusal("The file was changed or moved while it was being sent. Choose it again.");
  });
}

function refusal(answer) {
  if ([401, 403].includes(answer.status)) return new Refusal(SIGNED_OUT);
  const isOurs = answer.getResponseHeader("Content-Type") === "application/json";
  return new Refusal(isOurs ? JSON.parse(answer.responseText).detail : `The server answered ${answer.status}.`);
}

function base64(text) {
  return btoa(String.fromCodePoint(...new TextEncoder().encode(text)));
}
