"""tau2-bench's side of the benchmark: plays and judges the reference of some tasks."""

import gzip
import importlib
import json
import sys
import tempfile
import time
from pathlib import Path

from loguru import logger
from tau2.data_model.message import AssistantMessage, Message, ToolCall
from tau2.data_model.tasks import Task
from tau2.evaluator.evaluator_env import EnvironmentEvaluator


def read(path: Path) -> bytes:
    packed = path.with_name(path.name + ".gz")
    return (
        gzip.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()
    )


def main() -> None:
    logger.remove()
    folder, ids = Path(sys.argv[1]), sys.argv[2:]
    domain = importlib.import_module(f"tau2.domains.{folder.name}.environment")
    tasks = json.loads(read(folder / "tasks.json"))
    tasks = [Task.model_validate(task) for task in tasks if task["id"] in ids]

    def play_and_judge(task: Task) -> None:
        environment = domain.get_environment()
        messages: list[Message] = []
        for step in task.evaluation_criteria.actions or []:
            call = ToolCall(id=step.action_id, name=step.name, arguments=step.arguments)
            messages.append(AssistantMessage(role="assistant", tool_calls=[call]))
            messages.append(environment.get_response(call))
        judged = EnvironmentEvaluator.calculate_reward(
            domain.get_environment, task, messages
        )
        if judged.reward != 1:
            sys.exit(f"tau2 fails the reference of task {task.id}")

    with tempfile.TemporaryDirectory() as scratch:
        # The same database as ours, in place of the one in its package.
        database = Path(scratch, "db.json")
        database.write_bytes(read(folder / "db.json"))
        setattr(domain, f"{folder.name.upper()}_DB_PATH", database)
        began = time.perf_counter()
        for task in tasks:
            play_and_judge(task)
    print(json.dumps({"episode": (time.perf_counter() - began) / len(ids)}))


if __name__ == "__main__":
    main()
