"""What several test files share."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import soundstage as ss

ROOT = Path(__file__).resolve().parents[2]
LIST = ss.ToolCall("EmailClientV2__list_emails")
TIME = ss.ToolCall("SystemApp__get_current_time")


def command(*words: object, exits: int = 0, feed: str = "") -> str:
    return python("-m", "soundstage", *words, exits=exits, feed=feed)


def python(*words: object, exits: int = 0, feed: str = "") -> str:
    line = [sys.executable, *map(str, words)]
    ran = subprocess.run(line, input=feed, capture_output=True, text=True, check=False)
    assert ran.returncode == exits, ran.stderr
    assert exits == 3 or "a worker was lost" not in ran.stderr, ran.stderr
    return ran.stdout if exits < 2 else ran.stderr


def play(env: ss.Environment, *actions: ss.ActionLike, **how: Any) -> ss.StepResult:
    state, _ = env.reset(**how)
    for action in actions:
        result = env.step(state, action)
        state = result.next_state
    return result


def write(text: str) -> ss.ToolCall:
    return ss.ToolCall("Notebook__write", {"text": text})


def triage_options(email_id: str) -> list[ss.ToolCall]:
    """One of them is right for `inbox_triage`."""
    forward = "EmailClientV2__forward_email"
    return [
        ss.ToolCall(forward, {"email_id": email_id, "recipients": [address]})
        for address in ("accounts@company.com", "me@home.example")
    ] + [ss.ToolCall("EmailClientV2__delete_email", {"email_id": email_id})]


def deleter(observation: ss.Observation) -> ss.ActionLike:
    """Right about `inbox_triage` when the email is an advert."""
    match [result.tool_name for result in observation.tool_results]:
        case []:
            return LIST
        case [LIST.name]:
            (email,) = observation.tool_results[0].output["emails"]
            return triage_options(email["email_id"])[2]
    return "Deleted."


def workflow(env: ss.Environment, words: str) -> list[ss.ToolCall]:
    """The two writes of `multi_app_workflow`, with this as the email's text."""
    (email,) = play(env, LIST).observation.tool_results[0].output["emails"]
    reply = {
        "email_id": email["email_id"],
        "content": words,
        "attachment_paths": ["/documents/project_plan.txt"],
    }
    review = {
        "title": "Project Review",
        "start_datetime": "2024-01-15 10:00:00",
        "end_datetime": "2024-01-15 11:00:00",
    }
    return [
        ss.ToolCall("EmailClientV2__reply_to_email", reply),
        ss.ToolCall("CalendarApp__add_calendar_event", review),
    ]


def scenario_file(id: str, *tags: str, apps: Any = ()) -> dict[str, Any]:
    """The user asks for a word, and the oracle says "yes"."""

    def event(kind: str, tool: str, text: str, *after: str) -> dict[str, Any]:
        args = [{"name": "content", "value": text, "value_type": "str"}]
        return {
            "class_name": "OracleEvent" if kind == "AGENT" else "Event",
            "event_type": kind,
            "event_id": kind,
            "dependencies": list(after),
            "event_relative_time": 1,
            "action": {"app": "AgentUserInterface", "function": tool, "args": args},
        }

    return {
        "version": "are_simulation_v1",
        "metadata": {"definition": {"scenario_id": id, "tags": list(tags)}},
        "apps": [{"name": "AgentUserInterface"}, *apps],
        "events": [
            event("USER", "send_message_to_agent", "Say yes."),
            event("AGENT", "send_message_to_user", "yes", "USER"),
        ],
    }


class ModelServer(ThreadingHTTPServer):
    """Stands in for a paid model on loopback, and as a judge accepts every text."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.questions = 0
        self.status = 200
        self.before_reply: Callable[[], object] = lambda: None
        accept = {"role": "assistant", "content": "[[Success]]"}
        self.reply: Callable[[str, Any], Any] = lambda *_: {
            "choices": [{"message": accept}]
        }
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.model = ss.JudgeModel("judge", endpoint=f"{self.address}/v1")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.questions += 1
        self.server.before_reply()
        body = json.dumps(self.server.reply(self.path, request)).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def blocks(page: str, language: str) -> list[str]:
    """The code of one kind on a page of the manual."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [rest.split("\n```")[0] for rest in text.split(f"\n```{language}\n")[1:]]
