import subprocess
import sys
from pathlib import Path

import soundstage as ss

PACK = Path(__file__).with_name("sdk_template.py")


def test_the_pack_is_sound_and_no_cheat_passes() -> None:
    check = [sys.executable, "-m", "soundstage", "check", "--strict", "--cheats"]
    subprocess.run([*check, str(PACK)], check=True)


def test_only_the_right_chore_passes() -> None:
    env = ss.Environment("sdk_template_chores", plugins=PACK)
    start, _ = env.reset(seed=1)
    for item_id, item in start.app_state("Todo")["items"].items():
        ticked = env.step(
            start, ss.ToolCall("Todo__complete_item", {"item_id": item_id})
        )
        reward = env.step(ticked.next_state, "Done.").reward
        assert reward == (item["title"] in start.observation.prompt)
