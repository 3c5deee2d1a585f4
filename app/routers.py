"""Every feature's routes. Where two match a path, the earlier one serves it."""

from app.accounts import account_pages, people_pages, sign_in_pages
from app.accounts import api as accounts_api
from app.assignments import api as assignments_api
from app.assignments import pages as assignments_pages
from app.audit import api as audit_api
from app.audit import pages as audit_pages
from app.calibration import api as calibration_api
from app.calibration import pages as calibration_pages
from app.console import api as console_api
from app.console import pages as console_pages
from app.drafts import api as drafts_api
from app.drafts import pages as drafts_pages
from app.enrolment import api as enrolment_api
from app.enrolment import pages as enrolment_pages
from app.examinee import api as examinee_api
from app.examinee import pages as examinee_pages
from app.examinee import preview_pages
from app.gradebook import api as gradebook_api
from app.gradebook import pages as gradebook_pages
from app.home import pages as home_pages
from app.importing import api as importing_api
from app.importing import pages as importing_pages
from app.instruments import api as instruments_api
from app.instruments import pages as instruments_pages
from app.items import api as items_api
from app.items import pages as items_pages
from app.jobs import api as jobs_api
from app.jobs import pages as jobs_pages
from app.lab import api as lab_api
from app.lab import pages as lab_pages
from app.lab import setup_pages
from app.lms import api as lms_api
from app.lms import launched_pages, platform_pages, student_pages
from app.lms import pages as lms_pages
from app.monitor import api as monitor_api
from app.monitor import pages as monitor_pages
from app.outbox import api as outbox_api
from app.outbox import pages as outbox_pages
from app.planning import api as planning_api
from app.planning import pages as planning_pages
from app.privacy import api as privacy_api
from app.privacy import pages as privacy_pages
from app.reports import api as reports_api
from app.reports import pages as reports_pages
from app.sessions import api as sessions_api
from app.sessions import examinee
from app.sessions import pages as sessions_pages
from app.studies import api as studies_api
from app.studies import pages as studies_pages
from app.teaching import api as teaching_api
from app.teaching import pages as teaching_pages
from app.webhooks import api as webhooks_api
from app.webhooks import pages as webhooks_pages

# Examinees' are the busiest, so they are tried first.
ANSWER_ROUTERS = [sessions_api.answers, examinee_api.answers]
EXAMINEE_ROUTERS = [examinee_pages.router, examinee.router, student_pages.router]
API_ROUTERS = [
    sessions_api.router,
    instruments_api.router,
    drafts_api.router,
    reports_api.router,
    examinee_api.router,
    teaching_api.router,
    enrolment_api.router,
    assignments_api.router,
    console_api.router,
    importing_api.router,
    calibration_api.router,
    studies_api.router,
    planning_api.router,
    monitor_api.router,
    items_api.router,
    lab_api.router,
    lms_api.router,
    jobs_api.router,
    accounts_api.router,
    webhooks_api.router,
    outbox_api.router,
    gradebook_api.router,
    audit_api.router,
    privacy_api.router,
]
PAGE_ROUTERS = [
    home_pages.router,
    enrolment_pages.router,
    assignments_pages.router,
    sign_in_pages.router,
    account_pages.router,
    people_pages.router,
    importing_pages.router,
    calibration_pages.router,
    studies_pages.router,
    planning_pages.router,
    items_pages.router,
    setup_pages.router,
    lab_pages.router,
    jobs_pages.router,
    webhooks_pages.router,
    outbox_pages.router,
    gradebook_pages.router,
    instruments_pages.router,
    drafts_pages.router,
    reports_pages.router,
    sessions_pages.router,
    teaching_pages.router,
    console_pages.router,
    monitor_pages.router,
    preview_pages.router,
    lms_pages.router,
    launched_pages.router,
    platform_pages.router,
    audit_pages.router,
    privacy_pages.router,
]
