"""Loads the traces named on the command line in ARE, and writes report.json."""

import json
import os
import sys
import tempfile
from pathlib import Path


def refuse(*_args, **_kwargs):
    """Stands in for ARE's judge model, so that only equal text passes."""
    return "[[Failure]] [[False]]", {}


def examine(text):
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

    if '"is_user":true' in text:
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
    with tempfile.TemporaryDirectory() as no_files:
        # These keep ARE off the network.
        os.environ.update(
            LITELLM_LOCAL_MODEL_COST_MAP="True",
            HF_HUB_OFFLINE="1",
            DEMO_FS_PATH=no_files,
        )
        for name in sys.argv[1:]:
            try:
                reports[name] = examine(Path(name).read_text(encoding="utf-8"))
            except Exception as error:  # noqa: BLE001 (ARE raises plain exceptions)
                reports[name] = {"error": repr(error)}
    Path("report.json").write_text(json.dumps(reports), encoding="utf-8")


if __name__ == "__main__":
    main()
