// Drop areas and large-file fields: gathers the files, sends them and shows how far they are.

import { announce, send } from "./tus.js";

const AT_ONCE = 3;
const LINK_DOWN = "The connection is down. The upload goes on when it is back…";
const MOVED = "A variant was added in another tab, so these files go to the variant base. Reload once they have arrived.";
const CLUTTER = /(^|\/)(\.DS_Store|[Tt]humbs\.db|[Dd]esktop\.ini|[^/]*:Zone\.Identifier|__MACOSX|(\._|~\$|\.~lock\.)[^/]*)(\/|$)/;

function sendChosen(input) {
  const area = input.files?.length && input.closest(".upload-area");
  if (!area) return;
  sendToDraft(area, [...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
  input.value = "";
}

document.addEventListener("change", ({ target }) => sendChosen(target));
document.querySelectorAll("[type=file]").forEach(sendChosen); // on a slow link, files are chosen before this arrives

for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, async (event) => {
    const area = event.target.closest?.(".upload-area");
    // A file that just misses its area would otherwise open in place of the page.
    if (event.dataTransfer.types.includes("Files") && event.target.type !== "file") event.preventDefault();
    if (!area) return;
    area.classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    sendToDraft(area, (await Promise.all(items.map(dropped))).flat());
  });
}

document.addEventListener("submit", async (event) => {
  const field = event.target.querySelector(".upload-field");
  const [input, id] = field?.querySelectorAll("input") ?? [];
  if (!input?.files.length || event.defaultPrevented) return;
  event.preventDefault();
  if (field.querySelector(".working")) return;
  field.querySelector(".sending").replaceChildren();
  const [sentId] = await withProgress(field, (progress) => sendAll(progress, [[input.files[0].name, input.files[0]]], {}));
  if (!sentId) return;
  [id.value, input.value] = [sentId, ""];
  delete event.submitter?.dataset.confirm; // already asked
  event.target.requestSubmit(event.submitter);
});

window.addEventListener("beforeunload", (event) => {
  if (document.querySelector(".sending .working")) event.preventDefault();
});

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : [[item.getAsFile().name, item.getAsFile()]];
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((got, fail) => entry.file(got, fail))]];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((got, fail) => reader.readEntries(got, fail))).length; ) {
    found.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
  return found;
}

async function sendToDraft(area, chosen) {
  const { draft, folder } = area.dataset;
  const unpack = area.querySelector("[name=unpack]").checked;
  // Dropping a folder named input on the inputs does not give input/input.
  const own = `${folder.split("/").at(-1)}/`;
  const files = chosen
    .filter(([path]) => !CLUTTER.test(path))
    .map(([path, file]) => [path.startsWith(own) ? path.slice(own.length) : path, file, !path.includes("/")]);
  for (const old of area.querySelectorAll(".sending .notice")) old.remove();
  if (!files.length) return complain(area, "There were no files in that.");
  await withProgress(area, async (progress) => {
    const wait = () => void (progress.words.textContent = LINK_DOWN);
    try {
      const plan = await announce(area.dataset.chosen, folder, files, wait, progress.signal);
      if (plan.folder !== folder) complain(area, MOVED, "warning");
      // A zip inside a folder is part of that folder, and stays a zip.
      const needed = plan.names.flatMap((name, at) => (name ? [[name, files[at][1], files[at][2] && !name.includes("/")]] : []));
      await sendAll(progress, needed, { draft, folder: plan.folder }, unpack);
    } catch (error) {
      if (!progress.signal.aborted) complain(area, `Nothing was uploaded. ${error.message}`);
    }
  });
  area.dispatchEvent(new Event("sent"));
}

function complain(place, textContent, level = "error") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent });
  place.querySelector(".sending").append(notice);
}

/** Shows a bar, a line of words and a button to stop, for as long as `work` runs. */
async function withProgress(place, work) {
  const [line, bar, words, stop] = ["p", "progress", "span", "button"].map((tag) => document.createElement(tag));
  const stopping = new AbortController();
  Object.assign(stop, { type: "button", className: "link", textContent: "Stop", onclick: () => stopping.abort() });
  line.className = "working";
  bar.ariaLabel = "Upload progress";
  words.ariaLive = "off";
  line.append(bar, words, stop);
  place.querySelector(".sending").append(line);
  try {
    return await work({ place, bar, words, signal: stopping.signal });
  } finally {
    line.remove();
  }
}

/** Resolves with the ids of the files that arrived. Each refusal is shown, and the other files go on. */
async function sendAll({ place, bar, words, signal }, files, metadata, unpack = false) {
  bar.max = files.reduce((sum, [, file]) => sum + file.size, 0) || 1;
  const [queue, sent, ids] = [[...files], new Map(), []];
  let total = 0;
  async function sendNext([filename, file, topLevel]) {
    const report = (bytes, waiting) => {
      bar.value = total += bytes - (sent.get(file) ?? 0);
      sent.set(file, bytes);
      const count = files.length > 1 ? ` (${ids.length} of ${files.length} files done)` : "";
      words.textContent = waiting ? LINK_DOWN : `Sending ${filename}: ${Math.floor((100 * total) / bar.max)}%${count}`;
    };
    try {
      report(0, false);
      const described = { filename, ...metadata, ...(unpack && topLevel && { unpack: "" }) };
      ids.push(await send(file, described, report, signal));
    } catch (error) {
      if (!signal.aborted) complain(place, `${filename} was not uploaded. ${error.message}`);
    }
  }
  const lane = async () => {
    while (queue.length && !signal.aborted) await sendNext(queue.shift());
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return ids;
}
