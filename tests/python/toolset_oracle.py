"""Plays each scenario on standard input on the official SDK's toolset, and prints what came of it.

`suite/toolset/differential.rs` describes the scenarios, and plays them on Deskhand's.
"""

import json
import logging
import sys
from typing import Any

import httpx2
from anthropic import Anthropic, beta_tool
from anthropic.tools import ToolError, ToolsetUsageError
from anthropic.tools.computer import (
    BetaAbstractComputerToolset20260801,
    BetaComputerCursorPositionResult,
    BetaScreenshotResult,
)
from anthropic.types.beta import BetaToolUseBlock


def act(scenario: Any, ran: list[str], name: str) -> Any:
    ran.append(name)
    if "refuse" in scenario:
        raise ToolError(scenario["refuse"])
    if "crash" in scenario:
        raise OSError(scenario["crash"])
    if name in ("screenshot", "zoom"):
        return BetaScreenshotResult(data=scenario["png"])
    if name == "cursor_position":
        return BetaComputerCursorPositionResult(x=12, y=34)
    return scenario.get("line")


def build(scenario: Any, ran: list[str]) -> Any:
    def member(name: str) -> Any:
        return lambda self, context, input: act(scenario, ran, name)

    def confirm(context: Any) -> Any:
        ran.append(f"confirm {context.member}")
        if scenario["confirm"] == "worded":
            raise ToolError("Not on a Sunday.")
        if scenario["confirm"] == "broken":
            raise OSError("no terminal")
        return scenario["confirm"] == "yes"

    methods = {name: member(name) for name in scenario["members"]}
    if "execute" in methods:
        methods["execute"] = lambda self, context, name, input: act(scenario, ran, name)
    return type("Driver", (BetaAbstractComputerToolset20260801,), methods)(
        configs=scenario.get("configs"),
        tool_configs=scenario.get("tool_configs"),
        confirm=confirm if scenario["confirm"] else None,
    )


def run_turn(toolset: Any, calls: Any) -> Any:
    @beta_tool
    def own() -> str:
        """A tool beside the toolset."""
        return "own ran"

    reply = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "model",
        "content": calls,
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=reply))
    client = Anthropic(api_key="none", http_client=httpx2.Client(transport=transport))
    runner = client.beta.messages.tool_runner(
        model="model",
        max_tokens=1,
        tools=[toolset, own],
        messages=[{"role": "user", "content": "Go."}],
    )
    next(runner)
    response: Any = runner.generate_tool_call_response()
    return response["content"]


def play(scenario: Any) -> Any:
    ran: list[str] = []
    try:
        toolset = build(scenario, ran)
        if "closed" in scenario:
            toolset.close()
        results = [
            toolset.tool_result(BetaToolUseBlock(**call))
            for call in scenario.get("calls", [])
        ]
        if "turn" in scenario:
            results = run_turn(toolset, scenario["turn"])
    except ToolsetUsageError:
        return "usage error"
    return {"entry": toolset.to_dict(), "results": results, "ran": ran}


logging.disable()
for line in sys.stdin.buffer:
    print(json.dumps(play(json.loads(line))), flush=True)
