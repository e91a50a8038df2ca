import json
import re
import shlex

import pytest
from ruamel.yaml import YAML

from conftest import ROOT
from example_files import furnish
from examples import PAGES, Block, Shell, blocks, shows
from moodline.settings import Settings

SHELLS = ("sh", "bash", "console")
DOMAIN_KEYS = {"responses", "slots", "intents", "forms", "actions"}
# Of Rasa's config.yml and endpoints.yml, and of Compose. Any other YAML is taken for moodline.yml.
FOREIGN_KEYS = {"pipeline", "policies", "event_broker", "tracker_store", "lock_store", "action_endpoint", "services"}


def title(page):
    return str(page.relative_to(ROOT))


def written_in(language):
    return [
        pytest.param(one.code, id=title(page)) for page in PAGES for one in blocks(page) if one.language == language
    ]


def steps(page):
    """A page's commands in order. In Python, a comment on a `print` shows how its line begins, up to any colon."""
    found = []
    for block in blocks(page):
        if block.language in SHELLS:
            found += block.commands()
        elif block.language == "python":
            shown = "".join(f"{start}…" for start in re.findall(r"print\(.*\)  # ([^:\n]+)", block.code))
            found.append((f"python -c {shlex.quote(block.code)}", shown or None))
    return found


@pytest.mark.parametrize("page", list(filter(steps, PAGES)), ids=title)
def test_a_pages_commands_and_code_run_in_order_and_print_what_it_shows(page, tmp_path):
    furnish(tmp_path, "\n".join(command for command, _ in steps(page)))
    with Shell(tmp_path) as shell:
        for command, shown in steps(page):
            printed = shell.run(command)
            assert shown is None or shows(shown, printed), f"{command}\n{printed}"


@pytest.mark.parametrize("code", written_in("yaml"))
def test_yaml_examples_pass_their_real_reader(code, tmp_path, monkeypatch):
    keys = YAML().load(code).keys()
    if keys & DOMAIN_KEYS:
        from rasa.shared.core.domain import Domain

        assert not Domain.from_yaml(code).is_empty()
    elif not keys & FOREIGN_KEYS:
        for variable in re.findall(r"\$\{(\w+)\}", code):
            monkeypatch.setenv(variable, "value")
        (tmp_path / "moodline.yml").write_text(code, "utf-8")
        assert Settings.load(tmp_path / "moodline.yml").path.parent == tmp_path


@pytest.mark.parametrize("code", written_in("json"))
def test_json_examples_parse(code):
    assert json.loads(code)


def test_no_example_is_in_a_language_that_these_tests_pass_over():
    languages = {block.language for page in PAGES for block in blocks(page)}
    assert languages <= {*SHELLS, "python", "yaml", "json", "csv", "text", ""}


def test_a_wrong_example_would_be_caught(tmp_path):
    code = "$ pip install .\n$ echo neutral \\\n  0.5  # a comment\nnegative 0.4\n$ curl https://example.invalid/\n"
    ((command, shown),) = Block("console", code).commands()
    with Shell(tmp_path) as shell:
        assert (shows(shown, shell.run(command)), shows("neu… -1", shell.run(command))) == (False, True)
        with pytest.raises(AssertionError, match="No such option"):
            shell.run("moodline score --jsno | cat")


def test_a_loop_runs_whole_and_its_variables_last(tmp_path):
    code = "for n in 1 2; do\n    export LAST=$n\ndone\nmake demo\necho $LAST\n"
    with Shell(tmp_path) as shell:
        assert [shell.run(command) for command, _ in Block("sh", code).commands()] == ["", "2\n"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=title)
def test_links_lead_to_a_file_and_to_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"({title(page)})" not in readme] == []
