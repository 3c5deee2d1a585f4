"""Real proxies in front of a real server, each set up by the text of docs/operating.md."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from app.accounts.throttle import PER_EMAIL_AND_ADDRESS
from app.web.cookies import SECRET, csrf_token
from benchmarks.server import wait_for
from tests import samples
from tests.end_to_end.furnishing import made
from tests.faults.conftest import eventually

GUIDE = Path(__file__).parents[2] / "docs" / "operating.md"
ADMINISTRATOR = {"name": "First administrator", "email": "first@example.org", "password": "correct horse battery"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def documented(language, holding, changes):
    blocks = re.findall(rf"```{language}\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    [text] = (block for block in blocks if holding in block)
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def nginx(folder, port, upstream):
    """Around the guide's part are the logs that Debian sets up, and a place of our own for all that is written."""
    changes = {
        "/etc/ssl/tests.example.org.pem": folder / "certificate",
        "/etc/ssl/private/tests.example.org.key": folder / "key",
        "tests.example.org": "localhost",
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "127.0.0.1:8000": upstream,
    }
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; error_log log; events {}"
        f"http {{ access_log log; {spools} {documented('nginx', 'proxy_pass', changes)} }}"
    )
    return ["-p", folder, "-c", "nginx.conf", "-e", "log"]


def caddy(folder, port, upstream):
    """It is given a certificate, so that it asks nobody for one."""
    changes = {
        "    log {": "admin off\nauto_https off\nlog {",
        "tests.example.org {": f"localhost:{port} {{\nbind 127.0.0.1\ntls certificate key",
        "127.0.0.1:8000": upstream,
    }
    (folder / "Caddyfile").write_text(documented("text", "reverse_proxy", changes))
    return ["run"]


@contextmanager
def running(arguments, environment, **options):
    with subprocess.Popen(arguments, env=os.environ | environment, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Site:
    """Ascertain's `process`, behind a proxy that writes its `log`."""

    def __init__(self, url, process, folder):
        self.url, self.process, self.log = url, process, folder / "log"
        self._trust = ssl.create_default_context(cafile=folder / "certificate")

    def visitor(self, address="127.0.0.1"):
        transport = httpx2.HTTPTransport(verify=self._trust, local_address=address)
        return httpx2.Client(base_url=self.url, transport=transport, trust_env=False, timeout=60)

    def answers(self):
        with suppress(httpx2.TransportError), self.visitor() as visitor:
            return visitor.get("/healthz").is_success


@pytest.fixture(params=[nginx, caddy])
def site(request, tmp_path):
    name = request.param.__name__
    program = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not program or sys.platform != "linux":
        pytest.skip(f"needs Linux, with {name} on PATH")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate"
    named = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*certify.split(), *named], cwd=tmp_path, check=True, capture_output=True)
    port, inner = free_port(), free_port()
    url, upstream = f"https://localhost:{port}", f"127.0.0.1:{inner}"
    setting, _, *words = documented("sh", "TRUSTED_PROXIES", {"https://tests.example.org": url}).split()
    settings = dict([setting.split("=")], ASCERTAIN_DATABASE_URL=f"sqlite:///{tmp_path / 'test.db'}")
    serve = [sys.executable, "-m", "app.cli", *words, "--port", str(inner), "--workers", "1"]
    proxy = [program, *request.param(tmp_path, port, upstream)]
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    with running(serve, settings, stdout=subprocess.PIPE) as server, (tmp_path / "log").open("a") as log:
        site = Site(url, server, tmp_path)
        site.first_link = next(line.strip() for line in server.stdout if "/join/" in line)
        wait_for(f"http://{upstream}")
        with running(proxy, homes, cwd=tmp_path, stdout=log, stderr=log):
            eventually(site.answers, 30)
            yield site


def submit(browser, path, files=None, headers=None, **fields):
    return browser.post(path, data=fields | {"csrf": csrf_token(browser.cookies[SECRET])}, files=files, headers=headers)


def test_a_day_s_work_goes_through_the_proxy_and_leaves_no_link_in_its_log(site):
    document = samples.two_skills()
    for item in document["items"]:
        item["question"] = {"type": "number", "text": "What is 1 + 1?", "key": "2"}
    with site.visitor() as staff, site.visitor("127.0.0.2") as examinee:
        staff.get(site.first_link).raise_for_status()
        joined = submit(staff, site.first_link, **ADMINISTRATOR)
        assert joined.is_redirect
        assert all("Secure" in cookie for cookie in joined.headers.get_list("set-cookie"))
        assert "max-age" in joined.headers["strict-transport-security"]
        assert staff.get("/people/").headers["location"] == f"{site.url}/people"
        key = re.search(r'value="(\S+)"[^>]*readonly', submit(staff, "/account/keys", name="Script").text)[1]
        staff.headers["Authorization"] = f"Bearer {key}"

        large = {"file": ("large.json", json.dumps(document) + " " * (30 << 20))}
        assert document["title"] in submit(staff, "/import", large).raise_for_status().text
        instrument = made(staff.post("/api/v1/instruments", json=document))["id"]
        link = made(staff.post("/api/v1/sessions", json={"instrument": instrument}))["link"]
        assert link.startswith(site.url)
        assert "Question 2" in examinee.post(link, data={"step": 0, "answer": "2"}, follow_redirects=True).text

        # A platform's hint comes back in a redirect, and may be a long token.
        urls = {f"{name}_url": f"https://lms.example.org/{name}" for name in ("auth", "token", "jwks")}
        names = {"name": "School", "issuer": "https://lms.example.org", "client_id": "abc", "deployments": ["1"]}
        made(staff.post("/api/v1/platforms", json=names | urls))
        asked = {"iss": names["issuer"], "login_hint": "1", "lti_message_hint": "h" * 4000}
        assert examinee.post("/lti/login", data=asked | {"target_link_uri": f"{site.url}/lti/launch"}).status_code < 400

        examinee.get("/sign-in")
        guess = ADMINISTRATOR | {"password": "not the password"}
        claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(PER_EMAIL_AND_ADDRESS + 1)]
        guessed = [submit(examinee, "/sign-in", headers=claim, **guess).status_code for claim in claims]
        assert guessed == [422] * PER_EMAIL_AND_ADDRESS + [429]
        assert submit(staff, "/sign-in", **ADMINISTRATOR).is_redirect

        site.process.terminate()
        site.process.wait()
        for address in (link, site.first_link, "/static/css/site.css"):
            assert examinee.get(address, headers={"Referer": link}).status_code == 502
    secrets = [key, *(address.rpartition("/")[2] for address in (link, site.first_link))]
    assert [secret for secret in secrets if secret in site.log.read_text()] == []
