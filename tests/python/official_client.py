"""Uses Deskhand through the official MCP SDK and prints, as JSON, what happened.

Usage: official_client.py DESKHAND|URL auto|legacy

With a URL, the token is in DESKHAND_TOKEN.
"""

import asyncio
import base64
import json
import os
import re
import struct
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

PATIENCE_SECONDS = 120
POLL_SECONDS = 0.02

Call = Callable[[str, dict[str, object]], Awaitable[types.CallToolResult]]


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


async def type_into_a_terminal(call: Call, display: str, file: Path) -> str:
    """Returns what an xterm received from typed text and two dangerous chords."""
    terminal = await asyncio.create_subprocess_exec(
        *("xterm", "-u8", "-e", "sh", "-c", 'stty raw icrnl && exec cat > "$0"', file),
        env={"PATH": os.environ["PATH"], "DISPLAY": display, "LANG": "C.UTF-8"},
    )
    try:
        while not file.exists():
            await asyncio.sleep(POLL_SECONDS)
        # Typing fails, and sends nothing, until the window has the focus.
        while (await call("computer_type", {"text": "héllo 天"})).is_error:
            await asyncio.sleep(POLL_SECONDS)
        for keys in ("ctrl+q", "ctrl+w", "Return"):
            await call("computer_key", {"text": keys})
        while not file.read_bytes().endswith(b"\n"):
            await asyncio.sleep(POLL_SECONDS)
        return file.read_text(encoding="utf-8")
    finally:
        terminal.terminate()
        await terminal.wait()


def connect(server: str, mode: str, folder: Path, user: User) -> Client:
    """A client of a URL, or of a binary that it starts."""
    if server.startswith("http://"):
        headers = {"Authorization": f"Bearer {os.environ['DESKHAND_TOKEN']}"}
        http = httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS)
        transport = streamable_http_client(server, http_client=http)
        return Client(transport, mode=mode, elicitation_callback=user)
    command = StdioServerParameters(
        command=server, args=["serve"], env={"HOME": str(folder)}
    )
    return Client(command, mode=mode, elicitation_callback=user)


async def caller(client: Client) -> Call:
    """Calls tools. If the server asks for it, a desktop is opened and its handle passed."""
    desktop: dict[str, object] = {}
    if (await client.call_tool("computer_cursor_position")).is_error:
        opened = await client.call_tool("computer_desktop", {"action": "open"})
        desktop["desktop"] = re.findall(r"[0-9a-f]{32}", str(opened.content))[0]
    return lambda tool, arguments: client.call_tool(tool, arguments | desktop)


async def run(server: str, mode: str, folder: Path) -> dict[str, object]:
    """Goes through a short session, and returns what the test compares."""
    user = User()
    async with connect(server, mode, folder, user) as client:
        call = await caller(client)
        blocks = (await call("computer_screenshot", {})).content
        image = next(it for it in blocks if isinstance(it, types.ImageContent))
        text = next(it for it in blocks if isinstance(it, types.TextContent))
        size = struct.unpack(">II", base64.b64decode(image.data)[16:24])
        display = re.findall(r"DISPLAY=(:\d+)", text.text)[0]
        bad_call = await call("computer_left_click", {"x": -1, "y": 0})
        received = await type_into_a_terminal(call, display, folder / "received")
        return {
            "version": client.protocol_version,
            "tools": len((await client.list_tools()).tools),
            "image": [image.mime_type, *size],
            "bad call failed": bad_call.is_error,
            "questions": user.questions,
            "terminal": received,
        }


def main() -> None:
    server, mode = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        session = asyncio.wait_for(run(server, mode, Path(folder)), PATIENCE_SECONDS)
        print(json.dumps(asyncio.run(session)))


if __name__ == "__main__":
    main()
