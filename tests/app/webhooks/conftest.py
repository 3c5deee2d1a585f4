from tests.app.outbox.conftest import class_of, post  # noqa: F401
