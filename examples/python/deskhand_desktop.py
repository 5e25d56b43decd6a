"""The official SDK's computer toolset, served by `deskhand toolset`."""

import json
import os
import subprocess
from collections.abc import Sequence
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.computer import (
    BetaAbstractComputerToolset20260801,
    BetaComputerConfirmCallable,
    BetaComputerCursorPositionResult,
    BetaComputerMemberResult,
    BetaScreenshotResult,
    BetaToolsetCallContext,
)


class DeskhandDesktop(BetaAbstractComputerToolset20260801):
    """A Deskhand desktop. `flags` go to `deskhand toolset`; `confirm` is its only gate."""

    def __init__(
        self, *, confirm: BetaComputerConfirmCallable, flags: Sequence[str] = ()
    ) -> None:
        self._bridge = subprocess.Popen(
            ["deskhand", "toolset", "--confirm", "never", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={k: v for k, v in os.environ.items() if not k.startswith("ANTHROPIC_")},
        )
        try:
            desktop = self._ask({"type": "describe"})
            self.name: str = desktop["name"]
            entry = desktop["tools"]["computer_toolset_20260801"]
            super().__init__(configs=entry.get("configs"), confirm=confirm)
        except BaseException:
            self._stop()
            raise

    def execute(
        self, context: BetaToolsetCallContext, name: str, input: Any
    ) -> BetaComputerMemberResult:
        call = {"id": "call", "toolset_name": "computer", "name": name}
        result = self._ask({"type": "tool_use", **call, "input": input.to_dict()})
        first, *notes = result["content"]
        if result.get("is_error"):
            raise ToolError(first["text"])
        if first["type"] == "image":
            image = first["source"]
            return BetaScreenshotResult(
                data=image["data"], media_type=image["media_type"]
            )
        if name == "cursor_position":
            x, y = (int(part[2:]) for part in first["text"].split(","))
            return BetaComputerCursorPositionResult(x=x, y=y)
        # The SDK writes the first line itself.
        return " ".join(note["text"] for note in notes)

    def close(self) -> None:
        super().close()
        self._stop()

    def _ask(self, request: dict[str, object]) -> Any:
        assert self._bridge.stdin and self._bridge.stdout
        self._bridge.stdin.write(json.dumps(request).encode() + b"\n")
        self._bridge.stdin.flush()
        line = self._bridge.stdout.readline()
        if not line:
            raise ToolError("the desktop has ended")
        answer = json.loads(line)
        if answer["type"] == "error":
            raise ToolError(answer["message"])
        return answer

    def _stop(self) -> None:
        # The end of its input has it release what it holds and close the desktop.
        self._bridge.communicate()
