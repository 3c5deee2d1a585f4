"""What a browser sees of the platform."""

import json
from html import escape

from starlette.responses import HTMLResponse

# Keeps values for the origin that put them, as 1EdTech's client-side postMessage storage describes.
_STORAGE = """<script>
const kept = window.kept = {};
addEventListener("message", ({data, origin, source}) => {
  const reply = more => source.postMessage(
    {subject: data.subject + ".response", message_id: data.message_id, ...more}, origin);
  const slot = origin + " " + data.key;
  if (data.subject === "lti.capabilities") {
    reply({supported_messages: ["lti.put_data", "lti.get_data"].map(subject => ({subject, frame: window.name}))});
  } else if (data.subject === "lti.put_data") {
    kept[slot] = data.value;
    reply({key: data.key, value: data.value});
  } else if (data.subject === "lti.get_data") {
    reply(slot in kept ? {key: data.key, value: kept[slot]} : {error: {code: "key_not_found"}});
  }
});
</script>"""
_CLOSING = """<script>
addEventListener("message", ({data}) => {
  if (data.subject === "org.imsglobal.lti.close") document.querySelector("h1").textContent = "Registration closed";
});
</script>"""


def page(title, body=""):
    head = f'<!doctype html><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    return HTMLResponse(f"{head}<h1>{escape(title)}</h1>{body}")


def storage():
    return HTMLResponse(_STORAGE)


def framing(title, address, storage_target=None):
    keeper = {None: "", "_parent": _STORAGE}.get(
        storage_target, f'<iframe name="{storage_target}" src="/storage" hidden></iframe>'
    )
    frame = f'<iframe name="tool" src="{escape(address)}" style="width:100%;height:85vh;border:1px solid"></iframe>'
    return page(title, _CLOSING + keeper + frame)


def posting(address, fields):
    inputs = "".join(f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in fields.items())
    form = f'<form method="post" action="{escape(address)}">{inputs}</form>'
    return HTMLResponse(f"<!doctype html>{form}<script>document.forms[0].submit()</script>")


def cookie_probe(call):
    """Sets an ordinary third-party cookie, and shows the cookies that came."""
    reply = page("Cookies", f"<pre>{escape(json.dumps(call.headers.get('cookie', '')))}</pre>")
    reply.headers["Set-Cookie"] = "ordinary=1; Secure; SameSite=None; Path=/probe"
    return reply
