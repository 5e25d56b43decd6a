"""Uses Deskhand through the official MCP SDK and prints, as JSON, what happened.

Usage: official_client.py DESKHAND auto|legacy
"""

import asyncio
import base64
import json
import os
import re
import struct
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters, types

PATIENCE_SECONDS = 120
POLL_SECONDS = 0.02


class User:
    """Approves ctrl+w and nothing else."""

    def __init__(self) -> None:
        self.questions = 0

    async def __call__(
        self, context: object, params: types.ElicitRequestParams
    ) -> types.ElicitResult:
        self.questions += 1
        approve = "ctrl+w" in params.message
        return types.ElicitResult(action="accept", content={"approve": approve})


async def type_into_a_terminal(client: Client, display: str, file: Path) -> str:
    """Returns what an xterm received from typed text and two dangerous chords."""
    terminal = await asyncio.create_subprocess_exec(
        *("xterm", "-u8", "-e", "sh", "-c", 'stty raw icrnl && exec cat > "$0"', file),
        env={"PATH": os.environ["PATH"], "DISPLAY": display, "LANG": "C.UTF-8"},
    )
    try:
        while not file.exists():
            await asyncio.sleep(POLL_SECONDS)
        # Typing fails, and sends nothing, until the window has the focus.
        while (await client.call_tool("computer_type", {"text": "héllo 天"})).is_error:
            await asyncio.sleep(POLL_SECONDS)
        for keys in ("ctrl+q", "ctrl+w", "Return"):
            await client.call_tool("computer_key", {"text": keys})
        while not file.read_bytes().endswith(b"\n"):
            await asyncio.sleep(POLL_SECONDS)
        return file.read_text(encoding="utf-8")
    finally:
        terminal.terminate()
        await terminal.wait()


async def run(binary: str, mode: str, folder: Path) -> dict[str, object]:
    """Goes through a short session, and returns what the test compares."""
    server = StdioServerParameters(
        command=binary, args=["serve", "--disable", "extras"], env={"HOME": str(folder)}
    )
    user = User()
    async with Client(server, mode=mode, elicitation_callback=user) as client:
        blocks = (await client.call_tool("computer_screenshot")).content
        image = next(it for it in blocks if isinstance(it, types.ImageContent))
        text = next(it for it in blocks if isinstance(it, types.TextContent))
        size = struct.unpack(">II", base64.b64decode(image.data)[16:24])
        display = re.findall(r"DISPLAY=(:\d+)", text.text)[0]
        bad_call = await client.call_tool("computer_left_click", {"x": -1, "y": 0})
        received = await type_into_a_terminal(client, display, folder / "received")
        return {
            "version": client.protocol_version,
            "tools": len((await client.list_tools()).tools),
            "image": [image.mime_type, *size],
            "bad call failed": bad_call.is_error,
            "questions": user.questions,
            "terminal": received,
        }


def main() -> None:
    binary, mode = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        session = asyncio.wait_for(run(binary, mode, Path(folder)), PATIENCE_SECONDS)
        print(json.dumps(asyncio.run(session)))


if __name__ == "__main__":
    main()
