"""Registering an agent for this site to run."""

from django.db import transaction

from evaluation import assignment
from evaluation.agent import BuiltInAgent
from evaluation.errors import MissingPart
from evaluation.harness import CommandHarness
from evaluation.models import named_endpoint
from evaluation.prices import Budget, Meter, configured_price
from leaderboard.access import require_operator
from leaderboard.models import Agent, Entry, Trust
from portal.events import record
from portal.models import Person
from portal.refusals import Refused

BUILT_IN = "Last Exam agent"
NO_MODEL = "no model"
_SETTINGS = ("command", "endpoint", "max_seconds", "max_steps", "max_cost_usd", "context_tokens", "text_only")
_NAMES = ("harness", "model", "effort", "organisation")


@transaction.atomic
def register_agent(operator: Person, entry: Entry, agent: Agent) -> Agent:
    """Both are given unsaved. The same agent again is the same entry, so that its runs are averaged."""
    require_operator(operator)
    if agent.command and not entry.harness:
        raise Refused("Name the harness that this command starts.", field="harness")
    entry.harness = entry.harness or BUILT_IN
    entry.model = entry.model or agent.endpoint.partition("/")[2] or NO_MODEL
    entry.trust, entry.owner, agent.entry = Trust.RUN_HERE, entry.owner or operator, entry
    _refuse_unrunnable(agent)
    if same := Agent.objects.filter(**{f"entry__{name}__iexact": getattr(entry, name) for name in _NAMES}).first():
        if any(getattr(same, name) != getattr(agent, name) for name in _SETTINGS):
            raise Refused(f"{same} is registered with other settings. Tell the two apart by name.", field="harness")
        return same
    entry.save()
    agent.save()
    record("agent-registered", f"Registered the agent {entry}", operator, entry=entry.pk)
    return agent


def runnable(agent: Agent) -> assignment.Agent:
    """With this process's keys, which are never stored. Raises MissingPart."""
    budget = Budget(agent.max_seconds, agent.max_steps, agent.max_cost_usd)
    endpoint = named_endpoint(agent.endpoint) if agent.endpoint else None
    Meter(budget, configured_price(agent.endpoint))  # refuses a cost budget that has no price
    if agent.command:
        return CommandHarness(agent.command, endpoint, budget, agent.entry.harness)
    options = {"effort": agent.entry.effort or None, "images": False if agent.text_only else None}
    return BuiltInAgent.configured(agent.endpoint, budget, context_tokens=agent.context_tokens, **options)


def _refuse_unrunnable(agent: Agent) -> None:
    if not agent.endpoint and not agent.command:
        raise Refused("Give a model for the built-in agent, or a command.", field="endpoint")
    if not agent.endpoint and (agent.max_steps or agent.max_cost_usd):
        raise Refused("Steps and cost are counted at the gateway, so these limits need a model.", field="endpoint")
    if agent.command and (agent.context_tokens or agent.text_only):
        raise Refused("A command sets its own context window and use of images. Leave those empty.", field="command")
    try:
        runnable(agent)
    except MissingPart as missing:
        raise Refused(str(missing), field="endpoint") from missing
