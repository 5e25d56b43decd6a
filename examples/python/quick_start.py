"""Has Claude use a calculator. Arguments go to `deskhand toolset`.

python quick_start.py --launch galculator
"""

import json
import sys

from anthropic import Anthropic
from anthropic.tools.computer import BetaComputerConfirmContext
from deskhand_desktop import DeskhandDesktop


def confirm(context: BetaComputerConfirmContext) -> bool:
    call = context.input.to_dict()
    # All that presses a key has `text`, a click with keys held included.
    if not call.get("text"):
        return True
    # JSON in ASCII hides no character from the reader.
    answer = input(f"Allow {context.member} {json.dumps(call)}? [y/N] ")
    return answer.strip().lower() in {"y", "yes"}


def main() -> None:
    with DeskhandDesktop(confirm=confirm, flags=sys.argv[1:]) as desktop:
        print(f"Working on {desktop.name}", flush=True)
        runner = Anthropic().beta.messages.tool_runner(
            model="claude-sonnet-5",
            max_tokens=4096,
            max_iterations=30,
            tools=[desktop],
            messages=[{"role": "user", "content": "Use the calculator for 17 * 23."}],
        )
        for message in runner:
            for block in message.content:
                if block.type == "text":
                    print(json.dumps(block.text))


if __name__ == "__main__":
    main()
