/** The official SDK's computer toolset, served by `deskhand toolset`. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import {
  BetaAbstractComputerToolset20260801,
  type BetaComputerConfirmCallable,
  type BetaComputerMemberResult,
  type BetaToolsetCallContext,
  ToolError,
} from "@anthropic-ai/sdk/helpers/beta/toolsets/index";
import type {
  BetaBase64ImageSource,
  BetaComputerToolset20260801,
} from "@anthropic-ai/sdk/resources/beta";

interface Description {
  name: string;
  tools: { computer_toolset_20260801: BetaComputerToolset20260801 };
}

type Text = { type: "text"; text: string };

interface Result {
  content: [Text | { type: "image"; source: BetaBase64ImageSource }, ...Text[]];
  is_error?: boolean;
}

interface Bridge {
  ask<Answer>(request: object): Promise<Answer>;
  stop(): Promise<void>;
}

async function startBridge(flags: string[]): Promise<Bridge> {
  const harmless = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("ANTHROPIC_"),
  );
  const child = spawn("deskhand", ["toolset", "--confirm", "never", ...flags], {
    stdio: ["pipe", "pipe", "inherit"],
    env: Object.fromEntries(harmless),
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ended = new Promise((resolve) => child.on("close", resolve));
  // A bridge that has ended shows as the end of its output.
  child.stdin.on("error", () => {});
  await once(child, "spawn");
  return {
    async ask<Answer>(request: object): Promise<Answer> {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const line = await lines.next();
      if (line.done) throw new ToolError("the desktop has ended");
      const answer = JSON.parse(line.value);
      if (answer.type === "error") throw new ToolError(answer.message);
      return answer;
    },
    async stop(): Promise<void> {
      child.stdin.end();
      await ended;
    },
  };
}

/** A Deskhand desktop. */
export class DeskhandDesktop extends BetaAbstractComputerToolset20260801 {
  /** What Deskhand calls it, such as `DISPLAY=:417`. */
  readonly desktopName: string;
  readonly #bridge: Bridge;

  /** Starts one. `flags` go to `deskhand toolset`; `confirm` is its only gate. */
  static async start(
    confirm: BetaComputerConfirmCallable,
    flags: string[] = [],
  ): Promise<DeskhandDesktop> {
    const bridge = await startBridge(flags);
    try {
      const desktop = await bridge.ask<Description>({ type: "describe" });
      return new DeskhandDesktop(bridge, desktop, confirm);
    } catch (error) {
      await bridge.stop();
      throw error;
    }
  }

  private constructor(
    bridge: Bridge,
    desktop: Description,
    confirm: BetaComputerConfirmCallable,
  ) {
    const { configs } = desktop.tools.computer_toolset_20260801;
    super({ configs: configs ?? undefined, confirm });
    this.desktopName = desktop.name;
    this.#bridge = bridge;
  }

  protected override async execute(
    _context: BetaToolsetCallContext,
    name: string,
    input: unknown,
  ): Promise<BetaComputerMemberResult> {
    const call = { id: "call", toolset_name: "computer", name, input };
    const result = await this.#bridge.ask<Result>({
      type: "tool_use",
      ...call,
    });
    const [first, ...notes] = result.content;
    if (first.type === "image") {
      return { data: first.source.data, mediaType: first.source.media_type };
    }
    if (result.is_error) throw new ToolError(first.text);
    if (name === "cursor_position") {
      const [x, y] = first.text.match(/\d+/g) ?? [];
      return { x: Number(x), y: Number(y) };
    }
    // The SDK writes the first line itself.
    return notes.map((note) => note.text).join(" ");
  }

  override async close(): Promise<void> {
    await super.close();
    await this.#bridge.stop();
  }
}
