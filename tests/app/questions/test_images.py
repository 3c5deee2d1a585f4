import pytest
from pydantic import ValidationError

from app.errors import InvalidError
from app.questions.images import MAX_IMAGE_BYTES, content_of, data_uri
from app.questions.markup import render, render_inline
from app.questions.schema import Number

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize(
    ("content", "kind"),
    [(PNG, "png"), (b"\xff\xd8\xff\xe0", "jpeg"), (b"GIF89a", "gif"), (b"RIFF\n\0\0\0WEBP", "webp")],
)
def test_the_type_is_told_by_the_first_bytes(content, kind):
    assert data_uri(content).startswith(f"data:image/{kind};base64,")
    assert content_of(data_uri(content)) == content


@pytest.mark.parametrize(
    ("content", "cause"), [(b"<svg/>", "not a PNG"), (PNG + bytes(MAX_IMAGE_BYTES), "1 MB")], ids="ab"
)
def test_other_files_are_refused(content, cause):
    with pytest.raises(InvalidError, match=cause):
        data_uri(content)


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ({"a": "https://example.org/a.png"}, "not a data URI"),
        ({"a": 'data:image/png;base64,"><b>'}, "damaged"),
        ({"a": "data:image/png;base64,PHN2Zy8+"}, "not a PNG"),
        ({str(number): data_uri(PNG) for number in range(11)}, "at most 10"),
    ],
)
def test_a_question_checks_its_images(images, cause):
    with pytest.raises(ValidationError, match=cause):
        Number(text="How many?", key="1", images=images)


@pytest.mark.parametrize("show", [render, render_inline])
def test_an_image_is_shown_without_its_name(show):
    for uri in (data_uri(PNG), data_uri(b"GIF89a")):
        html = show("![A \\[shape\\]](<the carré.png>) ![Other](b.png)", {"the carré.png": uri})
        assert f'<img src="{uri}" alt="A [shape]">' in html
        assert "carr" not in html
        assert '<a href="b.png"' in html


@pytest.mark.parametrize(
    "text", ['<img src="7">', '$\\text{<img src="7">}$', '`<img src="7">`', "[a](b '<img src=\"7\">')"]
)
def test_a_typed_tag_stays_text(text):
    assert "data:" not in render(text, {"a": data_uri(PNG)})
