from tests.app.examinee.conftest import class_of, later, student_of  # noqa: F401
