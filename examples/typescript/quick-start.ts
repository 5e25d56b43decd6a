/**
 * Has Claude use a calculator. Arguments go to `deskhand toolset`.
 *
 *     npm install && npm start -- --launch galculator
 */

import { createInterface } from "node:readline/promises";
import Anthropic from "@anthropic-ai/sdk";
import type { BetaComputerConfirmContext } from "@anthropic-ai/sdk/helpers/beta/toolsets/index";
import { DeskhandDesktop } from "./deskhand-desktop.js";

/** JSON in ASCII, which hides no character from the reader. */
function visible(value: unknown): string {
  return JSON.stringify(value).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

async function confirm({
  member,
  input,
}: BetaComputerConfirmContext): Promise<boolean> {
  // All that presses a key has `text`, a click with keys held included.
  if (!("text" in input)) return true;
  const terminal = createInterface(process.stdin, process.stdout);
  try {
    const question = `Allow ${member} ${visible(input)}? [y/N] `;
    return /^y(es)?$/i.test((await terminal.question(question)).trim());
  } finally {
    terminal.close();
  }
}

const desktop = await DeskhandDesktop.start(confirm, process.argv.slice(2));
try {
  console.log(`Working on ${desktop.desktopName}`);
  const runner = new Anthropic().beta.messages.toolRunner({
    model: "claude-sonnet-5",
    max_tokens: 4096,
    max_iterations: 30,
    tools: [desktop],
    messages: [{ role: "user", content: "Use the calculator for 17 * 23." }],
  });
  for await (const message of runner) {
    for (const block of message.content) {
      if (block.type === "text") console.log(visible(block.text));
    }
  }
} finally {
  await desktop.close();
}
