"""The manual's examples work, and it leaves nothing out."""

import json
import re
from pathlib import Path

import pytest
from typer.main import get_command

from app.cli.main import cli
from app.instruments.reading import read_instrument
from app.instruments.strategies import RULES
from app.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_every_command_setting_and_rule_is_documented():
    names = [f"`ascertain {name}" for name in get_command(cli).commands]
    names += [f"`ASCERTAIN_{name.upper()}`" for name in Settings.model_fields] + [f"`{name}`" for name in RULES]
    assert [name for name in names if name not in MANUAL] == []


def test_the_documents_shown_are_valid():
    documents = [block for block in blocks("json") if "kind" in json.loads(block)]
    assert len(documents) >= 2
    assert all(read_instrument("shown.json", document.encode()).names for document in documents)


def test_the_python_shown_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for block in blocks("python"):
        if "httpx2" in block:  # It needs a server, and end_to_end/test_integrating.py gives it one.
            continue
        exec(block, {})
        assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w/.-]+\.\w+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
