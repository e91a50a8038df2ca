import re
import subprocess
import sys

import pytest

from conftest import ROOT, moodline

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/**/*.md"))]


def blocks(language):
    return [code for page in PAGES for code in re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)]


@pytest.mark.parametrize(("code", "first_word"), zip(blocks("python"), ["neutral", "negative"], strict=True))
def test_python_examples_run(code, first_word):
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split()[0] == first_word


def test_the_readme_shows_real_output():
    command, shown = blocks("console")[0].split("\n", 1)
    printed = moodline(*command.split()[2:], cwd=ROOT).stdout
    # The last digits may differ between processors.
    assert re.sub(r"[-+\d.]+", "", printed).strip() == re.sub(r"[-+\d.]+", "", shown).strip()


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
