import pytest

from app.files.banks.reading import read_banks
from app.instruments.kinds.poset_documents import SkillsDocument


@pytest.fixture(scope="session")
def read():
    """Imports text or bytes by path, and checks that the document is valid."""

    def run(files):
        imported = read_banks(
            {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}, "Bank"
        )
        SkillsDocument.model_validate(imported.document)
        return imported

    return run


@pytest.fixture(scope="session")
def only(read):
    """The one question in a file, or the reason why it is left out."""

    def run(name, text):
        imported = read({name: text})
        (found,) = [item["question"] for item in imported.document["items"]] + [why for _, why in imported.left_out]
        return found

    return run
