"""The Dockerfile and compose.yaml, against the real commands and files. No container is run."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from conftest import ROOT
from fleet import BOTS, SERVICES
from moodline.cli import app
from moodline.project import STATE_FOLDER

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
STEPS = re.findall(r"^([A-Z]+) (.*)", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.M)


def steps(kind):
    return [arguments for name, arguments in STEPS if name == kind]


def parsed(command):
    """The options, as the program's own parser reads them."""
    from rasa.__main__ import create_argument_parser

    program, *arguments = command
    if program == "rasa":
        return vars(create_argument_parser().parse_args(arguments))
    return get_command(app).commands[arguments[0]].make_context(program, arguments[1:]).params


@pytest.mark.parametrize("name", BOTS + SERVICES)
def test_each_server_listens_where_it_is_published_and_checked_and_is_published_on_loopback_only(name):
    service = COMPOSE[name]
    options, (published,) = parsed(service["command"]), service["ports"]
    assert re.fullmatch(rf"127\.0\.0\.1:\d+:{options['port']}", published)
    assert f"127.0.0.1:{options['port']}/" in service["healthcheck"]["test"][-1]
    assert not options.get("enable_api")
    assert service["environment"]["RASA_TELEMETRY_ENABLED"] == "false"


def test_the_images_commands_are_real():
    assert parsed(json.loads(*steps("CMD")))["port"]
    assert parsed(shlex.split(re.search(r"rasa train[^&]*", steps("RUN")[-1])[0]))["fixed_model_name"]
    for extra in steps("ARG")[0].removeprefix("EXTRAS=").split(","):
        assert f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text()


def test_the_image_is_given_the_files_that_it_copies_and_no_others():
    copied = {path for step in steps("COPY") for path in step.split()[:-1] if not path.startswith("--")}
    ignored = (ROOT / ".dockerignore").read_text().splitlines()
    assert copied == {line[1:] for line in ignored if line.startswith("!")}
    assert {"*", f"**/{STATE_FOLDER}", "**/.env"} <= set(ignored)
    mounted = {volume.split(":")[0] for volume in COMPOSE["postgres"]["volumes"] if volume.startswith(".")}
    assert [path for path in copied | mounted if not (ROOT / path).exists()] == []


def test_each_variable_is_read_and_each_secret_comes_from_the_environment():
    asked = set(re.findall(r"\$\{(\w+)\}", (ROOT / "deploy/endpoints.yml").read_text()))
    assert asked <= COMPOSE["bot-1"]["environment"].keys()
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("plugin/**/*.py"))
    for name, value in (pair for service in COMPOSE.values() for pair in service["environment"].items()):
        assert f'"{name}"' in source or not name.startswith("MOODLINE_")
        assert re.fullmatch(r"\$\{\w+:\?\}", value) or not re.search("PASSWORD|SECRET|TOKEN|KEY|AUTH", name)


def test_nothing_runs_as_root_the_stores_are_not_published_and_the_bots_share_no_disk():
    assert steps("USER") == ["10001"]
    for name in "postgres", "redis":
        assert (COMPOSE[name]["user"], COMPOSE[name].get("ports")) == (name, None)
    state = Path(steps("WORKDIR")[-1], STATE_FOLDER)
    assert [COMPOSE[name]["volumes"] for name in BOTS] == [[f"{name}:{state}"] for name in BOTS]
