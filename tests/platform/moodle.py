"""An LTI 1.3 platform for tests. It behaves as Moodle 4.5 does, and also refuses what other platforms are known to.

    with Platform().serving() as platform:       # http://localhost:PORT; `platform.app` is the ASGI application
        platform.client = TestClient(app)        # how it fetches the tool's keys, if the tool is in this process
        platform.install(tool_url)               # or Dynamic Registration, from `platform.registration_query()`
        activity = platform.course.add_activity("Quiz", url, custom, {"scoreMaximum": 100})
        reply = platform.launch(browser, "11", activity)          # person "2" teaches; no activity means deep linking
        activity.line_item.grades                                 # {"11": 100.0}

Set `down` to answer 503. `calls` lists every request and `refusals` the reason for each one refused.
"""

import json
import secrets
import socket
import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2
import uvicorn
from bs4 import BeautifulSoup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.platform import messages, pages, wire
from tests.platform.course import Course
from tests.platform.services import Services
from tests.platform.wire import DEEP, LTI, SCOPES, TOOL, Call, RefusalError, require


class Platform:
    def __init__(self, url="http://localhost", client_id="Xq3vT9bLw2KpR7a", deployment_id="7"):
        self.url, self.client_id, self.deployment_id = url, client_id, deployment_id
        self.course = Course("4", "Arithmetic")
        self.courses, self.services = {"4": self.course}, Services(self)
        self.client = None
        self.down = False
        self.clock = 0.0  # seconds by which it runs fast
        self.audience = None  # of token requests, if not the token URL
        self.storage_target = None  # "_parent" or a frame's name, to offer platform storage as Canvas does
        self.deep_link_data = None  # to be returned unchanged, as Brightspace asks
        self.keys_name_their_algorithm = True
        self.tool, self.key_number, self.calls, self.refusals = None, 0, [], []
        self._registration_token, self._hints, self._tool_keys = secrets.token_urlsafe(), {}, {}
        self.app = Starlette(routes=[self._route(*route) for route in self._routes() + self.services.routes()])

    auth_url = property(lambda self: f"{self.url}/mod/lti/auth.php")
    token_url = property(lambda self: f"{self.url}/mod/lti/token.php")
    keys_url = property(lambda self: f"{self.url}/mod/lti/certs.php")
    scopes = property(lambda self: self.tool.get("scope", "").split())
    claims = property(lambda self: set(self.tool[TOOL].get("claims", ())))

    @contextmanager
    def serving(self, host="localhost"):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.url = f"http://{host}:{listener.getsockname()[1]}"
            server = uvicorn.Server(uvicorn.Config(self.app, log_config=None, lifespan="off", ws="none"))
            thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
            thread.start()
            try:
                yield self
            finally:
                server.should_exit = server.force_exit = True

    def install(self, tool_url, login="/lti/login", launch="/lti/launch", keys="/lti/jwks"):
        """Add the tool by hand, with every service and every personal detail allowed."""
        self.tool = {
            "initiate_login_uri": tool_url + login,
            "redirect_uris": [tool_url + launch],
            "jwks_uri": tool_url + keys,
            "scope": " ".join(SCOPES.values()),
            TOOL: {"target_link_uri": tool_url + launch, "claims": ["name", "email"]},
        }

    def rotate(self):
        """Sign with a new key from now on, and withdraw the old one."""
        self.key_number += 1

    def key_set(self):
        key = wire.public_jwk(wire.private_key(self.key_number), f"key-{self.key_number}")
        return {"keys": [key if self.keys_name_their_algorithm else _altered(key, {"alg": None})]}

    def registration_query(self):
        configuration = f"{self.url}/mod/lti/openid-configuration.php"
        return {"openid_configuration": configuration, "registration_token": self._registration_token}

    def login_fields(self, person, activity=None, course=None):
        """What the browser posts to the tool's login address. As in Moodle, the message hint works once."""
        hint = json.dumps(
            {"cmid": int(activity.id) if activity else 0, "launchid": f"ltilaunch_{secrets.token_hex(4)}"}
        )
        self._hints[hint] = person, activity, course or self.course
        fields = {"iss": self.url, "target_link_uri": messages.target(self, activity), "login_hint": person}
        fields |= {"lti_message_hint": hint, "client_id": self.client_id, "lti_deployment_id": self.deployment_id}
        return fields | self._storage()

    def authorize(self, request, claims=None, header=None, key=None):
        """Check an authentication request, and give the address and the fields that the browser then posts.

        `claims` and `header` alter the token: each entry replaces one, or removes it if None.
        """
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        for name, value in (fixed | {"client_id": self.client_id}).items():
            require(request.get(name) == value, f"{name} must be {value}")
        require(request.get("redirect_uri") in self.tool["redirect_uris"], "unregistered redirect_uri")
        require(request.get("nonce") and request.get("state"), "nonce and state are needed")
        require(request.get("lti_message_hint") in self._hints, "the message hint was altered, or used before")
        person, activity, course = self._hints.pop(request["lti_message_hint"])
        require(request.get("login_hint") == person, "access_denied")
        body = messages.launch(self, course, course.people[person], activity) | {"nonce": request["nonce"]}
        head = {"typ": "JWT", "alg": "RS256", "kid": f"key-{self.key_number}"}
        token = wire.sign(_altered(head, header), _altered(body, claims), key or wire.private_key(self.key_number))
        return request["redirect_uri"], {"id_token": token, "state": request["state"]} | self._storage()

    def begin(self, browser, person, activity=None, course=None, method="POST"):
        """Take a client with cookies and no scripts through the tool's login. Gives the authentication request."""
        fields = {"data" if method == "POST" else "params": self.login_fields(person, activity, course)}
        reply = browser.request(method, self.tool["initiate_login_uri"], follow_redirects=False, **fields)
        return messages.authentication_request(browser, reply, self.auth_url)

    def launch(self, browser, person, activity=None, course=None, **alterations):
        """A whole launch, with the `claims`, `header` or `key` of `authorize`. Gives the tool's last reply."""
        address, fields = self.authorize(self.begin(browser, person, activity, course), **alterations)
        headers = {"Origin": self.url, "Sec-Fetch-Site": "cross-site"}
        return browser.post(address, data=fields, headers=headers, follow_redirects=True)

    def accept(self, reply):
        """Take the form on the tool's last page of deep linking as a browser would post it. Gives the activities."""
        field = BeautifulSoup(reply.text, "html.parser").find("input", attrs={"name": "JWT"})
        assert field, reply.text
        query = dict(parse_qsl(urlsplit(field.find_parent("form")["action"]).query))
        return self._add_activities(query | {"JWT": field["value"]})

    def verified(self, token):
        """The claims of a token from the tool. Its keys are cached, and fetched again for an unknown one."""
        header, claims = wire.read(token)
        require(header.get("alg") == "RS256" and header.get("kid"), "a token needs RS256 and a kid")
        if header["kid"] not in self._tool_keys:
            address = self.tool["jwks_uri"]
            keys = (self.client.get(address) if self.client else httpx2.get(address, trust_env=False)).json()["keys"]
            require(all(k["alg"] == "RS256" and k["use"] == "sig" and "d" not in k for k in keys), "unfit keys")
            self._tool_keys = {key["kid"]: key for key in keys}
        require(header["kid"] in self._tool_keys, "unknown kid")
        require(wire.is_signed_by(token, self._tool_keys[header["kid"]]), "wrong signature")
        require(claims["iat"] <= time.time() + self.clock < claims["exp"], "the token is early or has expired")
        require(claims.get("iss") == self.client_id, "iss must be the client id")
        return claims

    def _storage(self):
        return {"lti_storage_target": self.storage_target} if self.storage_target else {}

    def _routes(self):
        return [
            ("GET", "/mod/lti/openid-configuration.php", self._configuration),
            ("POST", "/mod/lti/openid-registration.php", self._register),
            ("GET", "/mod/lti/certs.php", lambda call: JSONResponse(self.key_set())),
            ("GET POST", "/mod/lti/auth.php", lambda call: pages.posting(*self.authorize(call.fields))),
            ("POST", "/mod/lti/contentitem_return.php", self._returned),
            ("GET", "/mod/lti/toolconfigure.php", self._registration_page),
            ("GET", "/mod/lti/view.php", self._course_page),
            ("GET", "/mod/lti/launch.php", self._login_page),
            ("GET", "/storage", lambda call: pages.storage()),
            ("GET", "/probe", pages.cookie_probe),
            ("GET", "/frame", lambda call: pages.framing("A frame", call.query["url"])),
        ]

    def _route(self, methods, path, handler):
        async def endpoint(request):
            arrived = request.method, request.url.path, dict(request.query_params), dict(request.headers)
            call = Call(*arrived, await request.body())
            try:
                require(not self.down, "down", 503)
                require(call.headers.get("user-agent"), "no User-Agent", 403)
                reply = await run_in_threadpool(handler, call, **request.path_params)
            except (RefusalError, KeyError, TypeError, ValueError) as error:
                self.refusals.append(f"{call.path}: {error}")
                reply = JSONResponse({"error": str(error)}, getattr(error, "status", 400))
            call.status = reply.status_code
            self.calls.append(call)
            return reply

        return Route(path, endpoint, methods=methods.split())

    def _configuration(self, call):
        require(call.bearer == self._registration_token, "missing_registration_token", 401)
        return JSONResponse(messages.configuration(self))

    def _register(self, call):
        require(call.bearer == self._registration_token, "missing_registration_token", 401)
        require(self.tool is None, "token_already_used", 401)
        require(call.headers.get("content-type", "").startswith("application/json"), "not JSON")
        self.tool = messages.checked_registration(call.json)
        deployed = self.tool[TOOL] | {"deployment_id": self.deployment_id, "version": "1.3.0"}
        return JSONResponse(self.tool | {"client_id": self.client_id, TOOL: deployed})

    def _registration_page(self, call):
        """`url` is what the administrator pastes."""
        address = call.query["url"]
        joint = "&" if "?" in address else "?"
        return pages.framing("Manage tools", address + joint + urlencode(self.registration_query()))

    def _course_page(self, call):
        """`user` is the person; `id` is the activity, without which the teacher selects content."""
        return pages.framing(self.course.title, f"/mod/lti/launch.php?{urlencode(call.query)}", self.storage_target)

    def _login_page(self, call):
        activity = {activity.id: activity for activity in self.course.activities}.get(call.query.get("id"))
        return pages.posting(self.tool["initiate_login_uri"], self.login_fields(call.query["user"], activity))

    def _returned(self, call):
        return pages.page("Added: " + ", ".join(activity.title for activity in self._add_activities(call.fields)))

    def _add_activities(self, fields):
        require(fields.get("id") == self.deployment_id and fields.get("sesskey"), "the return URL lost its query")
        claims = self.verified(fields["JWT"])
        require(claims.get("aud") in (self.url, [self.url]) and claims.get("nonce"), "wrong audience, or no nonce")
        fixed = {"message_type": "LtiDeepLinkingResponse", "version": "1.3.0", "deployment_id": self.deployment_id}
        for name, value in fixed.items():
            require(claims.get(LTI + name) == value, f"{name} must be {value}")
        require(claims.get(DEEP + "data", ...) == (self.deep_link_data or ...), "data must come back as it went")
        course = self.courses[fields["course"]]
        return [course.add_activity(*messages.checked_link(self, item)) for item in claims[DEEP + "content_items"]]


def _altered(original, changes):
    return {name: value for name, value in (original | (changes or {})).items() if value is not None}
