"""Pictures that a question carries with it, as data URIs."""

import base64
import re

from app.errors import InvalidError

MAX_IMAGES = 10
MAX_IMAGE_BYTES = 1_000_000

# SVG is not among them: it is a document that can hold scripts and text.
_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)
_HEAD = re.compile(r"data:[\w/+.-]*;base64,")


def data_uri(content: bytes) -> str:
    """The picture as a question stores it. Its type is told by its first bytes."""
    signature = _SIGNATURES.match(content)
    if signature is None:
        raise InvalidError("The image is not a PNG, JPEG, GIF or WebP file. Save it as one of these.")
    if len(content) > MAX_IMAGE_BYTES:
        raise InvalidError(f"The image is larger than the limit of {MAX_IMAGE_BYTES // 1_000_000} MB. Scale it down.")
    return f"data:image/{signature.lastgroup};base64,{base64.b64encode(content).decode()}"


def content_of(uri: str) -> bytes:
    """The bytes in a base64 data URI, whatever type it claims."""
    if head := _HEAD.match(uri):
        try:
            return base64.b64decode("".join(uri[head.end() :].split()), validate=True)
        except ValueError as error:
            raise InvalidError("The image is damaged: its base64 cannot be read.") from error
    raise InvalidError("The image is not a data URI that starts like data:image/png;base64,")
