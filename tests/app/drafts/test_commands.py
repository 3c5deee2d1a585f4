import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import ConflictError, InvalidError
from tests import samples


@pytest.fixture
def run(database_url):
    runner = CliRunner(env={"ASCERTAIN_DATABASE_URL": database_url})
    return lambda *words: runner.invoke(cli, ["drafts", *map(str, words)], catch_exceptions=False).stdout


def test_a_draft_goes_out_to_a_file_and_back_and_is_published(run, tmp_path):
    file, draft = tmp_path / "draft.json", json.loads(run("create", samples.DIAMOND, "--json"))["id"]
    assert draft in run("list")
    assert "revision 1" in run("export", draft, "-o", file)
    with pytest.raises(InvalidError, match="ends in"):
        run("export", draft, "-o", tmp_path / "draft.csv")
    run("export", draft, "-o", tmp_path / "draft.xlsx")
    assert "revision 1" in run("update", draft, tmp_path / "draft.xlsx", "--revision", 1)
    file.write_text(file.read_text("utf-8").replace("The diamond", "A diamond"), "utf-8")
    assert "revision 2" in run("update", draft, file, "--revision", 1)
    with pytest.raises(ConflictError, match="revision 2"):
        run("update", draft, file, "--revision", 1)
    first = json.loads(run("publish", draft, "--json"))["id"]
    assert "no drafts yet" in run("list")
    following = json.loads(run("create", file, "--follows", first, "--json"))["id"]
    assert "version 2 of A diamond" in run("publish", following)
