from tests.app.assignments.conftest import class_of  # noqa: F401
