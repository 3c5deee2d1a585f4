"""Every page that can be reached by links renders, for each kind of instrument."""

import html
import json
import re
from urllib.parse import urljoin

import pytest

from tests import samples

FEW = 3


@pytest.mark.parametrize("example", [samples.FRACTIONS, samples.DIAMOND, samples.CHEST], ids=lambda file: file.name)
def test_every_link_leads_to_a_page(example, sitting_of, browser_of, api):
    document = json.loads(example.read_text("utf-8"))
    sitting_of(document, strategy={"stop": {"max_items": 2}}).finish()
    api.post("/api/v1/drafts", json={"instrument": sitting_of(document).instrument}).raise_for_status()
    browser, waiting, seen, shapes = browser_of("administrator"), ["/sessions"], set(), []
    while waiting:
        page = browser.get(waiting.pop())
        assert page.status_code == 200, page.url
        for link in re.findall(r'href="([/?][^"#]*)', page.text if "html" in page.headers["content-type"] else ""):
            target = urljoin(page.url.path, html.unescape(link))
            shape = re.sub(r"=[^&]*|\d+", "", target)
            if target not in seen and shapes.count(shape) < FEW:
                seen.add(target)
                shapes.append(shape)
                waiting.append(target)
    assert len(seen) > 25
