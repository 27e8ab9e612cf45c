"""Python's side of the benchmark: the time of a step that reads one email.

Usage: python tests/speed/python_step.py WORLD.json
"""

import json
import statistics
import sys
import time
from itertools import cycle, islice

import soundstage as ss

READ = "__get_email_by_id"
ROUNDS, STEPS = 9, 3000


def main() -> None:
    env = ss.Environment(sys.argv[1], step_seconds=0)
    start, _ = env.reset()
    tools = (tool.name for tool in start.observation.available_tools)
    tool = next(name for name in tools if name.endswith(READ))
    inbox = start.app_state(tool.removesuffix(READ))["folders"]["INBOX"]["emails"]
    ids = list(islice(cycle(email["email_id"] for email in inbox), STEPS))

    def one_round() -> float:
        """Each step makes its call, forks the state, and takes the result as text."""
        state, text = start, ""
        began = time.perf_counter()
        for email_id in ids:
            call = ss.ToolCall(tool, {"email_id": email_id})
            state = env.step(state, call).next_state
            text = state.observation.tool_results[0].content
        seconds = time.perf_counter() - began
        if json.loads(text)["email_id"] != ids[-1]:
            sys.exit(f"the last step did not read its email: {text}")
        return seconds / STEPS

    seconds = statistics.median(one_round() for _ in range(ROUNDS))
    print(json.dumps({"seconds_per_step": seconds}))


if __name__ == "__main__":
    main()
