// The socket to the server.

/** @import { Update } from "./events" */

/**
 * @typedef {object} Listener
 * @property {(update: Update) => void} hear
 * @property {(desktop: number, file: Blob) => void} see The file is empty if nothing has changed.
 * @property {() => void} lose
 */

const RETRY_MS = 2000;

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  #listener;
  #ticket = location.hash.slice(1);

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    history.replaceState(null, "", location.pathname);
    addEventListener("hashchange", () => location.reload());
    // A page in the browser's back-and-forward cache must not keep control.
    addEventListener("pagehide", () => this.#socket?.close());
    this.#connect();
  }

  /**
   * @param {number} desktop
   * @param {string | object} order
   */
  send(desktop, order) {
    if (this.#socket?.readyState === WebSocket.OPEN) {
      this.#socket.send(JSON.stringify({ desktop, order }));
    }
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      socket.send(JSON.stringify({ ticket: this.#ticket, token: sessionStorage.getItem("token") }));
    };
    socket.onclose = () => {
      this.#listener.lose();
      setTimeout(() => this.#connect(), RETRY_MS);
    };
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) {
        this.#listener.see(new DataView(data).getUint32(0), new Blob([new Uint8Array(data, 4)]));
        return;
      }
      /** @type {Update} */
      const update = JSON.parse(data);
      if (update.type === "welcome") sessionStorage.setItem("token", update.token);
      if (update.type === "refused") socket.onclose = null;
      this.#listener.hear(update);
    };
  }
}
