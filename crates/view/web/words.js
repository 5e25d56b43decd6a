// Actions and figures in plain words.

import { TOOLS } from "./tools.js";

/** @import { Action } from "./events" */

/** @param {Action} action */
export function iconOf(action) {
  return TOOLS[action.tool]?.icon ?? "window";
}

/**
 * @param {Action} action
 * @returns {string}
 */
export function describe(action) {
  const { tool, at, from, to, centre, keys, held, repeat, seconds, steps, ...rest } = action;
  const { change, direction, amount, app, args, length, text, window, ...others } = rest;
  if (steps) return steps.map(describe).join("\n");
  /** @param {(string | null)[]} list */
  const listed = (list) => list.map((item) => item ?? "•").join(" ");
  const words = [
    tool === "launch" && !app ? "List applications" : (TOOLS[tool]?.label ?? tool),
    change,
    direction && `${direction} ${amount}`,
    app && listed([app, ...(args ?? [])]),
    length !== undefined && quoted(text, length),
    window && `“${window}”`,
    keys && listed(keys),
    repeat && repeat > 1 && `× ${repeat}`,
    at && `at ${at.join(", ")}`,
    from && to && `${from.join(", ")} → ${to.join(", ")}`,
    seconds !== undefined && tool !== "wait_for" && `for ${seconds} s`,
    // The fields of a tool that has no wording here.
    ...Object.entries(others).map(([name, value]) => `${name} ${JSON.stringify(value)}`),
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
