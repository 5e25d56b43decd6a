// The live view.

import { find, make, part, say } from "./dom.js";
import { catchInput } from "./input.js";
import { Link } from "./link.js";
import { Timeline } from "./timeline.js";
import { capitalised, counted } from "./words.js";

/** @import { Update, Status } from "./events" */
/** @import { Call } from "./timeline.js" */

/** The pause before the next picture: of the chosen desktop, and of the others. */
const PACE_MS = { chosen: 30, other: 1000 };
const MOST_ROWS = 500;
/** Clicks among this many latest calls are marked on the screen. */
const RECENT = 8;
/** A click that was meant for something else must not approve a question that has just come. */
const ARMING_MS = 500;

const STATUS = {
  running: "Live",
  asking: "Waiting for your approval",
  paused: "Paused",
  control: "You have control",
  stopped: "Stopped",
};
/** @type {Record<string, string>} */
const CAPTIONS = {
  paused: "The agent’s calls wait until you resume.",
  control: "The agent is paused and sees nothing. What you type is not recorded.",
  stopped: "The agent cannot use this desktop again. Take control to save any work.",
};
/** @type {Record<string, [status: string, title: string, text: string]>} */
const EMPTY = {
  online: ["Ready", "No desktop yet", "Each desktop appears here with its agent’s first call."],
  offline: ["Disconnected", "Deskhand is not running", "It has ended, or cannot be reached."],
  refused: ["Locked", "This page needs a new link", "Run “deskhand view” in a terminal."],
};

class Desktop {
  timeline = new Timeline((call) => {
    this.picked = this.picked === call ? undefined : call;
    render();
  });
  thumbnail = Object.assign(make("canvas", ""), { width: 256, height: 160 });
  label = make("span", "");
  tile = make("button", "tile", this.thumbnail, this.label);
  /** @type {Call | undefined} */
  picked;
  /** @type {ImageBitmap | undefined} */
  picture;
  /** Whether a picture has been asked for and has yet to be drawn. */
  looking = false;
  timer = 0;

  /**
   * @param {number} number
   * @param {Status} status
   */
  constructor(number, status) {
    this.number = number;
    this.status = status;
    this.tile.onclick = () => choose(this);
  }

  get name() {
    return this.status.name ?? `Desktop ${this.number}`;
  }

  get mode() {
    return this.status.question && this.status.mode === "running" ? "asking" : this.status.mode;
  }

  /** One picture is on its way at a time, and none for a page that nobody sees. */
  look() {
    clearTimeout(this.timer);
    if (this.looking || document.hidden || desktops.get(this.number) !== this) return;
    this.looking = true;
    link.send(this.number, "look");
  }

  /** @param {Blob} file */
  async see(file) {
    try {
      if (file.size > 0) this.#show(await createImageBitmap(file));
    } finally {
      this.looking = false;
      this.timer = setTimeout(() => this.look(), this === chosen ? PACE_MS.chosen : PACE_MS.other);
    }
  }

  /** @param {ImageBitmap} picture */
  #show(picture) {
    const first = !this.picture;
    this.picture?.close();
    this.picture = picture;
    if (desktops.size > 1) this.paintThumbnail();
    if (this === chosen) paint(picture);
    if (first) render();
  }

  paintThumbnail() {
    const [{ picture, thumbnail }, context] = [this, this.thumbnail.getContext("2d")];
    if (!picture || !context) return;
    thumbnail.height = (thumbnail.width * picture.height) / picture.width;
    context.imageSmoothingQuality = "high";
    context.drawImage(picture, 0, 0, thumbnail.width, thumbnail.height);
  }
}

const canvas = find("picture", HTMLCanvasElement);
const keyboard = find("keyboard", HTMLTextAreaElement);
const approve = find("approve", HTMLButtonElement);
const stopping = find("stopping", HTMLDialogElement);
const activity = part("activity");

/** @type {Map<number, Desktop>} */
const desktops = new Map();
/** @type {Desktop | undefined} */
let chosen;
let connection = "online";
let page = 0;
/** The question on show, as its desktop and call. */
let shownQuestion = "";
const timers = { arming: 0, toast: 0 };

const link = new Link({
  hear,
  see: (number, file) => void desktops.get(number)?.see(file),
  lose() {
    connection = "offline";
    render();
  },
});

/** @param {Update} update */
function hear(update) {
  const following = activity.scrollHeight - activity.scrollTop - activity.clientHeight < 40;
  if (update.type === "welcome") {
    [connection, page] = ["online", update.page];
    [...desktops.keys()].forEach(forget);
  } else if (update.type === "refused") {
    connection = "refused";
    [...desktops.keys()].forEach(forget);
  } else if (update.type === "gone") {
    forget(update.desktop);
  } else if (update.type === "complaint") {
    toast(capitalised(update.text));
  } else {
    const desktop = desktops.get(update.desktop) ?? meet(update.desktop, update.status);
    const screen = desktop === chosen && desktop.picture && !document.hidden ? canvas : undefined;
    desktop.status = update.status;
    desktop.timeline.size = update.status.size ?? desktop.timeline.size;
    for (const event of update.events) desktop.timeline.add(event, screen);
    desktop.timeline.keep(MOST_ROWS);
  }
  render();
  if (following) activity.scrollTop = activity.scrollHeight;
}

/**
 * @param {number} number
 * @param {Status} status
 */
function meet(number, status) {
  const desktop = new Desktop(number, status);
  for (const other of desktops.values()) other.paintThumbnail();
  desktops.set(number, desktop);
  part("desktops").append(desktop.tile);
  if (!chosen) choose(desktop);
  desktop.look();
  return desktop;
}

/** @param {number} number */
function forget(number) {
  desktops.get(number)?.tile.remove();
  desktops.delete(number);
  if (chosen?.number === number) choose(desktops.values().next().value);
}

/** @param {Desktop | undefined} desktop */
function choose(desktop) {
  // Keys and buttons that are down get released on the desktop that has them.
  keyboard.blur();
  stopping.close();
  chosen = desktop;
  activity.replaceChildren(desktop?.timeline.list ?? "");
  if (desktop?.picture) paint(desktop.picture);
  desktop?.look();
  render();
  activity.scrollTop = activity.scrollHeight;
}

/** @param {ImageBitmap} picture */
function paint(picture) {
  const { width, height } = picture;
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    part("screen").style.setProperty("--shape", `${width / height}`);
  }
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
}

function render() {
  const live = connection === "online" ? chosen : undefined;
  const [status, title, text] = EMPTY[connection] ?? ["", "", ""];
  const elsewhere = live?.mode === "control" && live.status.controller !== page;
  document.body.dataset.mode = live?.mode ?? "none";
  document.body.classList.toggle("offline", connection === "offline");
  say("name", chosen?.name ?? "");
  say("status", elsewhere ? "Another page has control" : live ? STATUS[live.mode] : status);
  say("empty-title", chosen ? "No picture yet" : title);
  say("empty-text", chosen ? "The desktop starts with the first call that runs." : text);
  part("screen").hidden = !chosen?.picture;
  part("empty").hidden = Boolean(chosen?.picture);
  renderOrders(live?.status);
  renderQuestion(live);
  renderTimeline(live);
  renderTiles();
}

/** @param {Status | undefined} status */
function renderOrders(status) {
  const mine = status?.controller === page;
  const offered = {
    orders: Boolean(status),
    pause: status?.mode === "running",
    resume: status?.mode === "paused",
    take: status?.mode !== "control",
    "hand-back": mine,
    stop: !status?.stopped,
    dismiss: status?.mode === "stopped" && !status.personal,
  };
  for (const [id, shown] of Object.entries(offered)) part(id).hidden = !shown;
  // At the real screen, the person uses their mouse and keyboard directly.
  const forwards = mine && !status.personal;
  const gained = forwards && keyboard.hidden;
  keyboard.hidden = !forwards;
  if (gained) keyboard.focus();
}

/** @param {Desktop | undefined} desktop */
function renderQuestion(desktop) {
  const question = desktop?.status.question;
  const identity = question ? `${desktop.number} ${question.call}` : "";
  part("question").hidden = !question;
  if (question && identity !== shownQuestion) {
    const action = part("question-action");
    say("question-action", question.action);
    action.scrollTop = 0;
    const more = action.scrollHeight > action.clientHeight ? ["Scroll to read all of it."] : [];
    say("question-dangers", [...question.dangers, ...more].join(" "));
    approve.disabled = true;
    clearTimeout(timers.arming);
    timers.arming = setTimeout(() => (approve.disabled = false), ARMING_MS);
  }
  shownQuestion = identity;
}

/** @param {Desktop | undefined} live */
function renderTimeline(live) {
  const calls = chosen?.timeline.calls ?? [];
  const last = calls.at(-1);
  const recent = calls.slice(-RECENT).filter((call) => call.spots.length > 0);
  const marked = live?.mode === "control" ? [] : chosen?.picked ? [chosen.picked] : recent;
  find("marks", SVGElement).replaceChildren(...(chosen?.timeline.marks(marked) ?? []));
  chosen?.timeline.highlight(chosen.picked);
  say("count", last ? counted(last.number, "call") : "");
  say("caption", CAPTIONS[live?.mode ?? ""] ?? (chosen?.picked ?? last)?.title ?? "");
}

function renderTiles() {
  for (const desktop of desktops.values()) {
    desktop.label.textContent = desktop.name;
    desktop.tile.title = STATUS[desktop.mode];
    desktop.tile.dataset.mode = desktop.mode;
    desktop.tile.setAttribute("aria-current", `${desktop === chosen}`);
  }
  part("desktops").hidden = desktops.size < 2;
  const asking = [...desktops.values()].filter((desktop) => desktop.status.question).length;
  document.title = asking && connection === "online" ? `(${asking}) Approve? Deskhand` : "Deskhand";
}

/** @param {string} text */
function toast(text) {
  say("toast", text);
  part("toast").hidden = false;
  clearTimeout(timers.toast);
  timers.toast = setTimeout(() => (part("toast").hidden = true), 6000);
}

/** @param {string | object} what */
function order(what) {
  if (chosen) link.send(chosen.number, what);
}

for (const id of ["pause", "resume", "take", "hand-back"]) {
  // Each gives its place to its opposite, which the second half of a double click would press.
  part(id).onclick = ({ detail }) => void (detail < 2 && order(id.replace("-", "_")));
}
for (const id of ["approve", "deny"]) {
  part(id).onclick = () => order({ [id]: chosen?.status.question?.call ?? 0 });
}
part("stop").onclick = () => {
  order("pause");
  stopping.showModal();
};
part("keep").onclick = () => stopping.close();
part("stop-for-good").onclick = () => {
  order("stop");
  stopping.close();
};
part("dismiss").onclick = () => {
  order("dismiss");
  toast("The desktop closes when its agent has ended.");
};
catchInput(
  keyboard,
  (input) => order({ input }),
  () => order("hand_back"),
);
document.onvisibilitychange = () => {
  for (const desktop of desktops.values()) desktop.look();
};
