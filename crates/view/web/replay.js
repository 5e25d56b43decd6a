// Stepping through a recording, whose events are in the page itself.

import { find, part, say } from "./dom.js";
import { Timeline } from "./timeline.js";
import { counted } from "./words.js";

/** @import { Happening, Pair } from "./events" */
/** @import { Call } from "./timeline.js" */

/** @typedef {{ call: Call, image?: { file: string, size: Pair }, whole: boolean }} Step */

const position = find("position", HTMLInputElement);
const timeline = new Timeline((call) => show(steps.findIndex((step) => step.call === call)));

/** @type {Happening[]} */
const events = [...document.querySelectorAll('script[type="application/json"]')].flatMap((line) => {
  try {
    return [JSON.parse(line.textContent ?? "")];
  } catch {
    // A power cut can leave half of the last line.
    return [];
  }
});
for (const event of events) timeline.add(event);

/** A call is shown on its own pictures, or else on the screenshot that it was planned from. */
function listSteps() {
  /** @type {Step["image"]} */
  let seen;
  return timeline.calls.flatMap((call) => {
    const images = call.result?.images ?? [];
    const whole = (call.action.steps ?? [call.action]).every((step) => step.tool !== "zoom");
    if (whole) seen = images.at(-1) ?? seen;
    /** @type {Step[]} */
    const own = images.map((image) => ({ call, image, whole }));
    return own.length > 0 ? own : [{ call, image: seen, whole: true }];
  });
}
const steps = listSteps();

/** @param {number} index */
function show(index) {
  const step = steps[index];
  if (!step) return;
  const { call, image, whole } = step;
  position.valueAsNumber = index;
  part("screen").hidden = !image;
  part("empty").hidden = Boolean(image);
  if (image) {
    find("picture", HTMLImageElement).src = encodeURIComponent(image.file);
    part("screen").style.setProperty("--shape", `${image.size[0] / image.size[1]}`);
  }
  find("marks", SVGElement).replaceChildren(...timeline.marks(whole ? [call] : []));
  find("back", HTMLButtonElement).disabled = index === 0;
  find("next", HTMLButtonElement).disabled = index === steps.length - 1;
  say("name", call.result?.desktop ?? "");
  say("caption", call.title);
  timeline.highlight(call);
  call.row.scrollIntoView({ block: "nearest" });
}

const began = new Date(events[0]?.time ?? 0);
const when = began.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
say("status", `Recorded ${when}${events.at(-1)?.type === "end" ? "" : ", unfinished"}`);
say("count", counted(timeline.calls.length, "call"));
part("activity").append(timeline.list);
position.max = `${steps.length - 1}`;
position.oninput = () => show(position.valueAsNumber);
part("back").onclick = () => show(position.valueAsNumber - 1);
part("next").onclick = () => show(position.valueAsNumber + 1);
document.onkeydown = (event) => {
  const move = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!move || event.altKey) return;
  event.preventDefault();
  show(position.valueAsNumber + move);
};
show(0);
