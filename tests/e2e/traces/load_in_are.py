"""Loads the traces named on the command line in ARE, and writes report.json.

Those whose names begin with `judged` go to ARE's judge too.
"""

import base64
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path


def refuse(*_args, **_kwargs):
    """Stands in for ARE's judge model, so that only equal text passes."""
    return "[[Failure]] [[False]]", {}


def write_files(node, parent):
    path = parent / node["name"]
    if node["type"] == "directory":
        path.mkdir(exist_ok=True)
    elif "content" in node:
        path.write_bytes(base64.b64decode(node["content"]["$bytes"]))
    for child in node.get("children", []):
        write_files(child, path)


def examine(text, files, is_judged):
    # ARE takes the contents of files from a folder, and not from the trace.
    shutil.rmtree(files)
    files.mkdir()
    for app in json.loads(text)["apps"]:
        for node in (app["app_state"] or {}).get("files", {}).get("children", []):
            write_files(node, files)

    # ARE reads its environment variables when it is imported.
    from are.simulation.data_handler.importer import JsonScenarioImporter
    from are.simulation.environment import Environment
    from are.simulation.scenarios.scenario_imported_from_json.utils import (
        preprocess_scenario,
    )
    from are.simulation.types import EventLog
    from are.simulation.validation.configs import GraphPerEventJudgeConfig

    importer = JsonScenarioImporter()
    scenario, completed, _ = importer.import_from_json(text)
    scenario.initialize()
    names = [app.name for app in scenario.apps]
    report = {
        "apps": [name for name in names if name != "SystemApp"],
        "events": sorted(event.event_id for event in scenario.events),
        "completed": [event.event_id for event in completed],
    }

    if is_judged:
        scenario, completed, _ = importer.import_from_json_to_benchmark(text)
        judge = GraphPerEventJudgeConfig(engine=refuse)
        preprocess_scenario(scenario, judge_config=judge, offline_validation=True)
        environment = Environment()
        environment.event_log = EventLog.from_list_view(completed)
        result = scenario.validate(environment)
        report.update(passes=result.success, rationale=str(result.rationale))
    return report


def main():
    reports = {}
    with tempfile.TemporaryDirectory() as files:
        # These keep ARE off the network.
        os.environ.update(
            LITELLM_LOCAL_MODEL_COST_MAP="True",
            HF_HUB_OFFLINE="1",
            DEMO_FS_PATH=files,
        )
        for name in sys.argv[1:]:
            try:
                text = Path(name).read_text(encoding="utf-8")
                reports[name] = examine(text, Path(files), name.startswith("judged"))
            except Exception as error:  # noqa: BLE001 (ARE raises plain exceptions)
                reports[name] = {"error": repr(error)}
    Path("report.json").write_text(json.dumps(reports), encoding="utf-8")


if __name__ == "__main__":
    main()
