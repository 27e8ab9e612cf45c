"""Python's side of the benchmark: the time of a step, alone and in a batch.

Usage: python tests/speed/python_step.py WORLD.json [ROUNDS]
"""

import json
import statistics
import sys
import time
from itertools import cycle, islice

import soundstage as ss

READ = "__get_email_by_id"
ROUNDS = int(sys.argv[2]) if sys.argv[2:] else 9
STEPS, BATCH, BATCH_STEPS = 3000, 1024, 10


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

    figures = {"step": statistics.median(one_round() for _ in range(ROUNDS))}
    letter = {
        "recipients": ["kim@example.org"],
        "subject": "Thursday",
        "content": "At ten?",
    }
    reads = [ss.ToolCall(tool, {"email_id": email_id}) for email_id in ids[:BATCH]]
    writes = [ss.ToolCall(tool.replace(READ, "__send_email"), letter)] * BATCH
    for kind, calls in (("reads", reads), ("writes", writes)):
        figures[kind], figures[f"{kind}_batch"] = alone_and_in_batches(
            env, start, calls
        )
    print(json.dumps(figures))


def alone_and_in_batches(
    env: ss.Environment, start: ss.State, calls: list[ss.ToolCall]
) -> tuple[float, float]:
    """Each call belongs to a rollout of its own. The two ways take turns."""
    times: tuple[list[float], list[float]] = ([], [])
    for is_batch in [False, True] * ROUNDS:
        states = [start] * len(calls)
        began = time.perf_counter()
        for _ in range(BATCH_STEPS):
            if is_batch:
                results = env.step_batch(states, calls)
            else:
                results = list(map(env.step, states, calls))
            states = [result.next_state for result in results]
        times[is_batch].append((time.perf_counter() - began) / BATCH_STEPS / len(calls))
        if not all(state.observation.tool_results[0].ok for state in states):
            sys.exit("a call failed")
    return statistics.median(times[0]), statistics.median(times[1])


if __name__ == "__main__":
    main()
