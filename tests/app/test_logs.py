import logging
import subprocess
import sys

from fastapi.testclient import TestClient
from sqlalchemy import text

from app.logs import Discreet
from app.sessions import access

PRIVATE = "Student Seventeen"


def test_a_failed_request_is_logged_without_its_link_or_data(app, sitting, monkeypatch, caplog):
    def fail(db, secret):
        try:
            db.execute(text(f"SELECT * FROM \"{PRIVATE}\" WHERE secret = '{secret}'"))
        except Exception as error:
            raise ExceptionGroup(secret, [KeyError(PRIVATE)]) from error

    async def as_served(scope, receive, send):
        try:
            await app(scope, receive, send)
        except Exception as error:
            logging.getLogger("uvicorn.error").error("Exception in ASGI application\n", exc_info=error)

    monkeypatch.setattr(access, "by_link", fail)
    caplog.handler.setFormatter(Discreet())
    page = TestClient(as_served).get(sitting.link)
    assert page.status_code == 500
    for wanted in ("GET /t/{secret} failed", "in fail", "KeyError", "ExceptionGroup"):
        assert wanted in caplog.text
    assert "(SQLITE_ERROR)" in caplog.text or "(42P01)" in caplog.text
    for private in (PRIVATE, sitting.link.rpartition("/")[2]):
        assert private not in caplog.text + page.text


def test_nor_do_libraries_warnings_threads_or_a_crash_quote_data():
    script = """
import logging, sys, threading, warnings
from app.logs import keep_discreet
keep_discreet()
logging.getLogger("library").warning("Cannot read %s", sys.argv[1])
warnings.warn("Unexpected value:\\n" + sys.argv[1])
(thread := threading.Thread(target=float, args=sys.argv[1:])).start()
thread.join()
int(sys.argv[1])
"""
    log = subprocess.run([sys.executable, "-c", script, PRIVATE], capture_output=True, text=True).stderr
    assert PRIVATE not in log
    assert all(
        said in log for said in ("Cannot read", "py.warnings", "A thread failed", "A process failed", "ValueError")
    )
