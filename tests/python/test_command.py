"""The `soundstage` command, when Python is the program that starts its workers."""

import ast
import json
import os
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import soundstage as ss
from support import ROOT, ModelServer, command, python


def test_it_has_the_commands_name_version_and_exit_codes() -> None:
    assert command("--version") == f"soundstage {ss.__version__}\n"
    assert "Usage: soundstage" in command("--help")
    assert "did you mean" in command("run", "inbox_triag", exits=2)
    command("run", "inbox_triage", exits=1)


def test_it_has_the_binarys_packs() -> None:
    binary = Path(os.environ["SOUNDSTAGE_TEST_BUILD"], "soundstage")
    listed = subprocess.check_output([binary, "list", "all", "--json"])
    assert json.loads(command("list", "all", "--json")) == json.loads(listed)


@pytest.mark.usefixtures("workbench")
def test_probes_and_workers_start_whatever_lies_in_the_folder() -> None:
    Path("_native.py").write_text("raise SystemExit('not this one')")
    command("bench", "two_turns", "inbox_triage", "--oracle", "--out", "run")
    command("check", "inbox_triage", "--strict")


@pytest.mark.usefixtures("workbench")
def test_a_pack_that_ends_its_process_is_an_error() -> None:
    config = json.dumps({"place": "tool", "how": "exit"})
    command("play", "breaks", "--config", config, exits=3)


def test_the_stub_is_true_to_the_extension() -> None:
    stub = ast.parse((ROOT / "host/python/soundstage/_native.pyi").read_text())
    declared = {node.name: node for node in stub.body if hasattr(node, "name")}
    del declared["Found"]
    public = {name: it for name, it in vars(ss._native).items() if callable(it)}
    assert declared.keys() == public.keys()
    for name in ("Host", "World", "Episode"):
        methods = {node.name for node in declared[name].body} - {"__new__"}
        assert methods == {it for it in vars(public[name]) if not it.startswith("_")}


def test_the_package_needs_only_the_standard_library() -> None:
    script = """
import importlib, pkgutil, sys
before = set(sys.modules)
import soundstage, soundstage.chat, soundstage.pack
for module in pkgutil.iter_modules(soundstage.pack.__path__, "soundstage.pack."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert python("-c", script).split() == ["soundstage"]


def test_the_benchmark_script_measures_something() -> None:
    command("run", "inbox_triage", "--oracle", "--export", "world.json")
    figures = json.loads(python(ROOT / "tests/speed/python_step.py", "world.json", 1))
    assert min(figures.values()) > 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is missing")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads SSL_CERT_FILE")
def test_a_private_authority_is_trusted_once_it_is_named(
    model_server: ModelServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    address = "-addext subjectAltName=IP:127.0.0.1"
    for words in (
        "-subj /CN=ca -keyout ca.key -out ca.pem",
        f"-subj /CN=own -keyout own.key -out own.pem {signed} {address}",
    ):
        subprocess.run(f"{new} {words}".split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("own.pem", "own.key")
    model_server.socket = tls.wrap_socket(model_server.socket, server_side=True)

    endpoint = model_server.address.replace("http:", "https:")
    run = ["run", "scenario_find_image_file", "-m", "m", "--endpoint", endpoint]
    command(*run, exits=3)
    assert model_server.questions == 0
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    command(*run, exits=1)
    assert model_server.questions == 1
