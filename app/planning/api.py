"""Plans over REST."""

from app.accounts.access import Caller
from app.accounts.routing import api_router
from app.jobs.api import JobSummary, summary_of
from app.planning import service
from app.planning.results import Options, Plan
from app.web.context import Transaction

router = api_router("Plans")


class NewPlan(Options):
    instrument: str


class PlanJob(JobSummary):
    plan: Plan | None


@router.post("/plans", status_code=202)
def start_plan(wanted: NewPlan, actor: Caller, db: Transaction) -> JobSummary:
    """Search for the strategy with the least Bayes risk."""
    options = Options(**wanted.model_dump(exclude={"instrument"}))
    return summary_of(service.submit(db, actor, wanted.instrument, options))


@router.get("/plans/{job_id}")
def get_plan(job_id: str, actor: Caller, db: Transaction) -> PlanJob:
    """The job and the best strategy that it has found."""
    job, plan = service.find(db, actor, job_id)
    return PlanJob(**dict(summary_of(job)), plan=plan)
