// The calls on one desktop, as a list and as marks on its screen.

import { make, shape } from "./dom.js";
import { capitalised, describe, iconOf, lasting } from "./words.js";

/** @import { Action, Happening, Pair, Result } from "./events" */

/**
 * @typedef {object} Call
 * @property {number} number
 * @property {Action} action
 * @property {string} title
 * @property {{ at: Pair, from?: Pair }[]} spots Where it clicked, dragged or scrolled.
 * @property {HTMLLIElement} row
 * @property {Result} [result]
 */

const TURNS = {
  running: "The agent goes on",
  paused: "Paused",
  control: "A person took control",
  stopped: "Stopped",
};

/** The kinds of error with which a click does not happen. */
const REFUSALS = /invalid|disabled|declined|unconfirmed|deferred|interrupted|stopped/;

/** The part of the screen that a row shows around a click, in screenshot pixels. */
const CROP = { width: 160, height: 100 };

export class Timeline {
  list = make("ol", "");
  /** @type {Call[]} */
  calls = [];
  /** The size of the screenshots, in which points are given. @type {Pair | undefined} */
  size;
  /** Where the calls so far have left the pointer. @type {Pair | undefined} */
  #pointer;
  #pick;

  /** @param {(call: Call) => void} pick Hears of the rows that the person picks. */
  constructor(pick) {
    this.#pick = pick;
  }

  /**
   * @param {Happening} event
   * @param {HTMLCanvasElement} [screen] The screen as it was at the time.
   */
  add(event, screen) {
    if (event.type === "call") {
      this.#begin(event.call, event.action, event.intent, event.time);
      this.#locate(screen);
    } else if (event.type === "mode") {
      this.#turn(event.mode, TURNS[event.mode]);
      if (event.mode === "control") this.#pointer = undefined;
    } else if (event.type === "gap") {
      this.#turn("stopped", `${event.lost} events could not be written`);
    } else if ("call" in event) {
      const call = this.calls.at(-1);
      if (call?.number === event.call) this.#follow(call, event);
    }
  }

  /** @param {number} most */
  keep(most) {
    while (this.list.childElementCount > most) {
      if (this.list.firstChild === this.calls[0]?.row) this.calls.shift();
      this.list.firstChild?.remove();
    }
  }

  /** @param {Call | undefined} picked */
  highlight(picked) {
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    picked?.row.setAttribute("aria-current", "true");
  }

  /**
   * Marks for a layer that covers the screen. The last call's stand out.
   * @param {Call[]} calls
   */
  marks(calls) {
    return calls.map((call) => {
      const marks = call.spots.flatMap(({ at, from }) => {
        const [x, y] = this.#percent(at);
        const [x1, y1] = this.#percent(from ?? at);
        const tag = shape("rect", { class: "tag", x: 0, y: 0, width: 30, height: 17, rx: 8.5 });
        const number = shape("text", { x: 15, y: 12.5 }, `${call.number}`);
        const label = shape("g", { transform: "translate(9 -26)" }, tag, number);
        return [
          shape("line", { class: "path", x1, y1, x2: x, y2: y }),
          shape("circle", { class: "halo", cx: x, cy: y, r: 15 }),
          shape("circle", { class: "dot", cx: x, cy: y, r: 4.5 }),
          shape("svg", { x, y, overflow: "visible" }, label),
        ];
      });
      return shape("g", { class: call === calls.at(-1) ? "latest" : "past" }, ...marks);
    });
  }

  /**
   * @param {Pair} point
   * @returns {[string, string]}
   */
  #percent([x, y]) {
    const [width, height] = this.size ?? [Infinity, Infinity];
    return [`${(100 * (x + 0.5)) / width}%`, `${(100 * (y + 0.5)) / height}%`];
  }

  /**
   * @param {number} number
   * @param {Action} action
   * @param {string | undefined} intent
   * @param {string} time
   */
  #begin(number, action, intent, time) {
    const what = describe(action);
    const title = intent || (action.steps ? "Several steps" : what);
    const detail = make("div", "detail", make("span", "", `#${number}`));
    if (title !== what) detail.append(make("span", "", what));
    const icon = shape("svg", {}, shape("use", { href: `#i-${iconOf(action)}` }));
    const words = make("div", "words", make("div", "title", title), detail);
    const row = make("li", "call", make("span", "badge", icon), words);
    const spots = (action.steps ?? [action]).flatMap((step) => this.#spots(step));
    const call = { number, action, title, spots, row };
    row.classList.toggle("points", spots.length > 0);
    row.dataset.state = "running";
    row.title = new Date(time).toLocaleTimeString();
    row.tabIndex = 0;
    row.onclick = () => this.#pick(call);
    row.onkeydown = (event) => void (event.key === "Enter" && this.#pick(call));
    this.calls.push(call);
    this.list.append(row);
  }

  /** @param {Action} step */
  #spots({ tool, at, from, to, centre }) {
    if (tool === "zoom") return [];
    /** @type {Pair | undefined} */
    const middle = centre && this.size ? [this.size[0] / 2, this.size[1] / 2] : undefined;
    this.#pointer = at ?? to ?? middle ?? this.#pointer;
    const touches = /click|scroll|mouse_(down|up)/.test(tool);
    return touches && this.#pointer ? [{ at: this.#pointer, from }] : [];
  }

  /**
   * Shows in the last row where its click fell: close up if the screen is known, else on a map.
   * @param {HTMLCanvasElement} [screen]
   */
  #locate(screen) {
    const call = this.calls.at(-1);
    const at = call?.spots[0]?.at;
    if (!call || !at || !this.size || call.row.querySelector(".place")) return;
    const dot = make("i", "");
    const place = make("span", "place", dot);
    [dot.style.left, dot.style.top] = screen ? ["50%", "50%"] : this.#percent(at);
    if (screen) {
      const crop = Object.assign(make("canvas", ""), CROP);
      const [left, top] = [CROP.width / 2 - at[0], CROP.height / 2 - at[1]];
      crop.getContext("2d")?.drawImage(screen, left, top, ...this.size);
      place.prepend(crop);
    }
    call.row.append(place);
  }

  /**
   * @param {Call} call
   * @param {Happening} event
   */
  #follow(call, event) {
    const { row } = call;
    /** @type {(tone: string, text: string) => void} */
    const remark = (tone, text) => {
      row.querySelector(".words")?.append(make("div", `remark ${tone}`, text));
    };
    if (event.type === "question") {
      row.dataset.state = "asking";
    } else if (event.type === "decision") {
      const where = event.by === "view" ? "in the live view" : "at the agent’s end";
      remark(event.approved ? "good" : "bad", `${event.approved ? "Approved" : "Denied"} ${where}`);
      row.dataset.state = "running";
    } else if (event.type === "result") {
      const { error, notes, images_lost: lost } = event;
      const deferred = error?.kind === "deferred";
      call.result = event;
      this.size = event.size ?? this.size;
      this.#pointer = event.pointer ?? this.#pointer;
      this.#locate();
      row.dataset.state = event.ok ? "done" : deferred ? "asking" : "failed";
      row.querySelector(".detail")?.append(make("span", "", lasting(event.took_ms)));
      for (const note of notes ?? []) remark("", note);
      if (lost) remark("warn", "Its pictures could not be written.");
      if (error && error.kind !== "declined") {
        remark(deferred ? "warn" : "bad", capitalised(error.message));
      }
      if (error && !call.action.steps && REFUSALS.test(error.kind)) {
        // It was refused, and fell nowhere.
        [call.spots, this.#pointer] = [[], undefined];
        row.querySelector(".place")?.remove();
      }
    }
  }

  /**
   * @param {string} mode
   * @param {string} text
   */
  #turn(mode, text) {
    const row = make("li", "turn", text);
    row.dataset.mode = mode;
    this.list.append(row);
  }
}
