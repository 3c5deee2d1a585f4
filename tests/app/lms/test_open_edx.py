"""Against Open edX's own platform code, which signs the launches, checks the deep link and issues the token."""

import sys
from importlib import import_module
from types import ModuleType, SimpleNamespace
from urllib.parse import parse_qsl

import httpx2
import pytest
from cryptography.hazmat.primitives import serialization

from app.lms.tables import Registration
from app.lms.tokens import Services
from app.outbox.outgoing import Outgoing
from tests.conftest import folder_in
from tests.platform import fixtures, messages, wire
from tests.platform.school import soup

tool, unregistered = fixtures.tool, fixtures.unregistered


@pytest.fixture(scope="module")
def open_edx():
    folder = folder_in("ASCERTAIN_OPENEDX", "Open edX's lti-consumer-xblock")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, str(folder)])
        import_module("django.conf").settings.configure(PLATFORM_NAME="Open edX", SECRET_KEY="for tests")
        # The package's __init__ loads the XBlock, and half of Open edX with it. Its LTI code needs neither.
        package = ModuleType("lti_consumer")
        package.__path__ = [str(folder / "lti_consumer")]
        patch.setitem(sys.modules, "lti_consumer", package)
        yield SimpleNamespace(
            Consumer=import_module("lti_consumer.lti_1p3.consumer").LtiAdvantageConsumer,
            LaunchData=import_module("lti_consumer.data").Lti1p3LaunchData,
            KeySets=import_module("jwt").PyJWKClient,
        )


class Studio:
    """Does what Open edX's views do around its consumer. Our own platform only serves the keys that it gives."""

    def __init__(self, open_edx, school):
        self.open_edx, self.school, self.platform = open_edx, school, school.platform
        formats = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        self.consumer = open_edx.Consumer(
            iss=self.platform.url,
            lti_oidc_url=f"{school.url}/lti/login",
            lti_launch_url=f"{school.url}/lti/launch",
            client_id=self.platform.client_id,
            deployment_id=self.platform.deployment_id,
            rsa_key=wire.private_key(2).private_bytes(*formats).decode(),
            rsa_key_id="studio",
            redirect_uris=[f"{school.url}/lti/launch"],
            tool_keyset_url=f"{school.url}/lti/jwks",
        )
        self.consumer.enable_deep_linking(f"{school.url}/lti/launch", f"{self.platform.url}/deep-linking")
        self.consumer.set_context_claim("course-v1:School+Sums+2027", context_title="Sums")
        self.consumer.set_resource_link_claim("block-v1:School+Sums+2027+type@lti_consumer+block@1")
        self.platform.key_set = self.consumer.get_public_keyset

    def launch(self, role, message_type="LtiResourceLinkRequest"):
        self.consumer.set_user_data(f"{role}-1", role)
        data = self.open_edx.LaunchData(f"{role}-1", role, "configuration", "link", message_type=message_type)
        browser = self.school.browser = self.school.new_browser()
        login = browser.get(self.consumer.prepare_preflight_url(data), follow_redirects=False)
        request = messages.authentication_request(browser, login, self.platform.auth_url)
        return browser.post(request["redirect_uri"], data=self.consumer.generate_launch_request(request))


@pytest.fixture
def studio(open_edx, unregistered, monkeypatch):
    school = unregistered.register()
    monkeypatch.setattr(open_edx.KeySets, "fetch_data", lambda client: school.new_browser().get(client.uri).json())
    return Studio(open_edx, school)


def test_a_deep_link_and_then_the_launches_of_it(studio):
    chosen = studio.school.pick(studio.launch("instructor", "LtiDeepLinkingRequest"))
    (link,) = studio.consumer.check_and_decode_deep_linking_token(soup(chosen).select_one("[name=JWT]")["value"])
    studio.consumer.set_dl_content_launch_parameters(link["url"], link["custom"])
    question = studio.launch("student")
    assert soup(question).h1.get_text(strip=True) == "Question 1"
    assert "Your answers are saved" in studio.school.sit(question).text
    monitor = studio.launch("staff")
    assert monitor.url.path.endswith("/monitor")
    assert "student-1" in monitor.text


def test_a_token_request(tool, studio):
    def serve(request):
        if request.url.path.endswith("token.php"):
            return httpx2.Response(200, json=studio.consumer.access_token(dict(parse_qsl(request.content.decode()))))
        token = request.headers["authorization"].removeprefix("Bearer ")
        return httpx2.Response(200 if studio.consumer.check_token(token, [wire.SCOPES["score"]]) else 403)

    with tool.state.database.transaction() as db:
        registration = db.query(Registration).filter_by(issuer=studio.platform.url).one()
    outgoing = Outgoing(tool.state.settings, transport=httpx2.MockTransport(serve))
    services = Services(tool.state.database, outgoing, registration)
    scores = f"{studio.platform.url}/scores"
    assert services.post(scores, wire.SCOPES["score"], "application/json", {}).status_code == 200
    assert services.post(scores, wire.SCOPES["roster"], "application/json", {}).status_code == 403
