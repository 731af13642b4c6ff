// The files that go with the next message. They are picked, pasted or dropped.

import { h, icon, list } from "./dom.js";
import { fileSize } from "./files.js";

/** @import { FileUpload } from "./protocol.js" */

/** The gateway's limits. In base64, this many bytes fit in one frame with the longest text. */
const MAX_FILES = 10;
const MAX_BYTES = 20 * 2 ** 20;

/** @type {Map<string, File[]>} Each session's files, which stay while another screen is open. */
const waiting = new Map();

export class Attachments {
  element = h("ul", { className: "attachments", ariaLabel: "Attachments" });
  #input = h("input", { type: "file", multiple: true, hidden: true });
  button = h(
    "button",
    { type: "button", className: "ghost", title: "Attach files", disabled: true },
    icon("clip"),
  );
  #key = "";
  #show = list(
    this.element,
    (/** @type {File} */ file) => this.#chip(file),
    (file) => file,
  );
  #problem;
  #changed;

  /**
   * @param {HTMLElement} problem
   * @param {() => void} changed Is called when the person adds or removes a file.
   */
  constructor(problem, changed) {
    this.#problem = problem;
    this.#changed = changed;
    this.button.onclick = () => this.#input.click();
    this.#input.onchange = () => {
      this.#add([...(this.#input.files ?? [])]);
      this.#input.value = "";
    };
  }

  /** @param {string} key The session's full key. */
  open(key) {
    this.#key = key;
    this.button.after(this.#input);
    this.#show(this.files);
  }

  get files() {
    return waiting.get(this.#key) ?? [];
  }

  /** @param {HTMLElement} area Takes the files that are pasted or dropped anywhere in it. */
  acceptIn(area) {
    area.onpaste = (event) => {
      const { files = [], types = [] } = event.clipboardData ?? {};
      // An office program puts a picture of the copied text beside the text.
      if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html")))
        return;
      event.preventDefault();
      this.#add([...files]);
    };
    area.ondragover = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      area.classList.toggle("dropping", !this.button.disabled);
    };
    area.ondragleave = () => area.classList.remove("dropping");
    area.ondrop = (event) => {
      area.classList.remove("dropping");
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#add([...event.dataTransfer.files]);
    };
  }

  /** @param {File[]} files */
  remove(files) {
    this.#set(this.files.filter((file) => !files.includes(file)));
  }

  /** @param {File[]} files */
  #add(files) {
    if (this.button.disabled) return;
    const refusals = [];
    for (const file of files) {
      const all = [...this.files, file];
      const bytes = all.reduce((sum, { size }) => sum + size, 0);
      if (all.length <= MAX_FILES && bytes <= MAX_BYTES) this.#set(all);
      else refusals.push(file.name);
    }
    const limits = `A message takes ${MAX_FILES} files and ${MAX_BYTES / 2 ** 20} MiB at most.`;
    this.#problem.textContent = refusals.length
      ? `Not added: ${refusals.join(", ")}. ${limits}`
      : "";
    this.#changed();
  }

  /** @param {File[]} files */
  #set(files) {
    waiting.set(this.#key, files);
    this.#show(files);
  }

  /** @param {File} file */
  #chip(file) {
    const onclick = () => {
      this.remove([file]);
      this.#changed();
    };
    const title = `Remove ${file.name}`;
    return h(
      "li",
      {},
      h("span", { className: "clip", title: file.name }, file.name),
      h("small", {}, fileSize(file.size)),
      h("button", { type: "button", className: "ghost", title, onclick }, icon("close")),
    );
  }
}

/**
 * @param {File} file
 * @returns {Promise<FileUpload>}
 */
export function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => {
      const address = String(reader.result);
      const content = address.slice(address.lastIndexOf(",") + 1 || address.length);
      resolve({ name: file.name, mimeType: file.type || undefined, content });
    };
    reader.readAsDataURL(file);
  });
}
