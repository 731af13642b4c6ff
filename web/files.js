// Shows the files of a message. Their bytes are fetched only to be seen, heard or saved.

import { fill, h, icon } from "./dom.js";
import { reason } from "./format.js";

/** @import { Context } from "./refresh.js" */
/** @import { FileInfo } from "./protocol.js" */

/** The sender chooses a file's media type, so only types that cannot hold a script are used. */
const PICTURE = /^image\/(png|jpeg|gif|webp|avif)$/;
const AUDIO = /^audio\/(mpeg|mp4|x-m4a|aac|ogg|opus|webm|wav|x-wav|flac)(;[\w= ]*)?$/;

/** @param {number} bytes */
export function fileSize(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20
    ? `${Math.round(bytes / 1024)} KiB`
    : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export class SessionFiles {
  /** @type {Map<string, Promise<string>>} */
  #addresses = new Map();
  #context;
  #sessionKey;

  /**
   * @param {Context} context
   * @param {string} sessionKey
   */
  constructor(context, sessionKey) {
    this.#context = context;
    this.#sessionKey = sessionKey;
  }

  /**
   * @param {FileInfo} file
   * @param {boolean} own Whether a person sent it, and not the bot.
   */
  show(file, own) {
    const { name, mimeType, size, transcript, caption } = file;
    const [media, problem] = [h("div", "media"), h("p", "problem")];
    /** @type {(use: (address: string) => unknown) => () => Promise<unknown>} */
    const withBytes = (use) => () => {
      problem.textContent = "";
      return this.#address(file).then(use, (error) => (problem.textContent = reason(error)));
    };
    const save = withBytes((href) => h("a", { href, download: name }).click());
    const play = withBytes((src) =>
      fill(media, h("audio", { src, controls: true, autoplay: true })),
    );
    const isPicture = PICTURE.test(mimeType);
    if (isPicture) {
      const draw = withBytes((src) =>
        fill(media, h("a", { href: src, target: "_blank" }, h("img", { src, alt: name }))),
      );
      this.#whenSeen(media, draw);
    }
    return h(
      "figure",
      `file card ${own ? "own" : ""} ${isPicture ? "picture" : ""}`,
      media,
      h(
        "figcaption",
        {},
        icon("file"),
        h("span", { className: "clip", title: name }, name),
        h("small", {}, fileSize(size)),
        AUDIO.test(mimeType) &&
          h("button", { className: "ghost", title: `Play ${name}`, onclick: play }, icon("play")),
        h("button", { className: "ghost", title: `Save ${name}`, onclick: save }, icon("save")),
      ),
      caption && h("p", { dir: "auto" }, caption),
      transcript &&
        h(
          "details",
          "fold",
          h("summary", {}, icon("next"), "Transcript"),
          h("p", { dir: "auto" }, transcript),
        ),
      problem,
    );
  }

  /** @type {(element: Element, act: () => unknown) => void} */
  #whenSeen(element, act) {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      act();
    });
    observer.observe(element);
  }

  /** @param {FileInfo} file */
  #address(file) {
    const address = this.#addresses.get(file.id) ?? this.#fetch(file);
    this.#addresses.set(file.id, address);
    address.catch(() => this.#addresses.delete(file.id));
    return address;
  }

  /** @param {FileInfo} file */
  async #fetch({ id, mimeType }) {
    const { gateway, signal } = this.#context;
    const parts = [];
    for (let offset = /** @type {number | undefined} */ (0); offset !== undefined;) {
      const chunk = await gateway.call("chat.file", { sessionKey: this.#sessionKey, id, offset });
      const text = atob(chunk.content);
      parts.push(new Uint8Array(text.length).map((_, index) => text.charCodeAt(index)));
      offset = chunk.next;
      signal.throwIfAborted();
    }
    const isSafe = PICTURE.test(mimeType) || AUDIO.test(mimeType);
    const blob = new Blob(parts, { type: isSafe ? mimeType : "application/octet-stream" });
    const address = URL.createObjectURL(blob);
    signal.addEventListener("abort", () => URL.revokeObjectURL(address));
    return address;
  }
}
