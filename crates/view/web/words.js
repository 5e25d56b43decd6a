// Actions and figures in plain words.

/** @import { Action } from "./events" */

/** @type {Record<string, [icon: string, verb: string]>} */
const TOOLS = {
  screenshot: ["look", "Screenshot"],
  zoom: ["zoom", "Zoom"],
  cursor_position: ["move", "Find the pointer"],
  mouse_move: ["move", "Move"],
  left_click: ["click", "Click"],
  right_click: ["click", "Right-click"],
  middle_click: ["click", "Middle-click"],
  double_click: ["click", "Double-click"],
  triple_click: ["click", "Triple-click"],
  left_click_drag: ["move", "Drag"],
  left_mouse_down: ["click", "Button down"],
  left_mouse_up: ["click", "Button up"],
  scroll: ["scroll", "Scroll"],
  type: ["type", "Type"],
  key: ["key", "Press"],
  hold_key: ["key", "Hold"],
  wait: ["wait", "Wait"],
  launch: ["window", "Launch"],
  windows: ["window", "Windows"],
  clipboard: ["text", "Clipboard"],
  read: ["text", "Read"],
  wait_for: ["wait", "Wait for"],
  batch: ["batch", "Batch"],
};

/** @param {Action} action */
export function iconOf(action) {
  return TOOLS[action.tool]?.[0] ?? "window";
}

/**
 * @param {Action} action
 * @returns {string}
 */
export function describe(action) {
  const { tool, at, from, to, keys, held, repeat, seconds, steps } = action;
  if (steps) return steps.map(describe).join("\n");
  /** @param {(string | null)[]} list */
  const listed = (list) => list.map((item) => item ?? "•").join(" ");
  const words = [
    tool === "launch" && !action.app ? "List applications" : (TOOLS[tool]?.[1] ?? tool),
    action.change,
    action.direction && `${action.direction} ${action.amount}`,
    action.app && listed([action.app, ...(action.args ?? [])]),
    action.length !== undefined && quoted(action.text, action.length),
    action.window && `“${action.window}”`,
    keys && listed(keys),
    repeat && repeat > 1 && `× ${repeat}`,
    at && `at ${at.join(", ")}`,
    from && to && `${from.join(", ")} → ${to.join(", ")}`,
    seconds !== undefined && tool !== "wait_for" && `for ${seconds} s`,
    held && `holding ${listed(held)}`,
  ];
  return words.filter(Boolean).join(" ");
}

/**
 * @param {string | undefined} text
 * @param {number} length
 */
function quoted(text, length) {
  if (text === undefined) return counted(length, "character");
  const shown = [...text.slice(0, 400)].slice(0, 200);
  const line = shown.join("").replace(/\r\n?|\n/g, "↵");
  return `“${line.replaceAll("\t", "⇥")}${shown.length < length ? "…" : ""}”`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} ms */
export function lasting(ms) {
  return ms < 999.5 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
