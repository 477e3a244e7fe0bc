"""Answer a preview as an organiser would."""

import re
from collections import defaultdict
from html import unescape


def notes(page):
    """What the page's preview says, or nothing if it has none."""
    preview = page.context and page.context.get("preview")
    return preview.notes if preview else []


def go_on(page, **more):
    """Press the button of a preview, and follow the answer to its page."""
    assert notes(page), "This page is no preview."
    fields = defaultdict(list)
    for name, value in re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text):
        fields[name].append(unescape(value))
    return page.client.post(page.wsgi_request.get_full_path(), {**fields, **more}, follow=True)
