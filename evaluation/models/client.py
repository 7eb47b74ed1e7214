"""Ask a model for an answer of a given shape. Whatever goes wrong is a failure of ours, never a score."""

from collections.abc import Sequence
from importlib import import_module
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from evaluation.errors import GraderFailure, MissingPart
from evaluation.models.endpoints import Endpoint
from evaluation.models.messages import Answer, NoAnswer, Part

Shape = TypeVar("Shape", bound=BaseModel)

RETRIES = 2
SETTING_AT_FAULT = {401: "API_KEY", 403: "API_KEY", 404: "BASE_URL"}


def ask(endpoint: Endpoint, system: str, parts: Sequence[Part], answer_type: type[Shape]) -> Answer[Shape]:
    """The caller decides whether the endpoint may see the parts: see `Endpoint.require_private_access`."""
    api = import_module(f"evaluation.models.{endpoint.provider}_api")
    try:
        with api.connect(endpoint, RETRIES) as client:
            reply: Answer[str] = api.complete(client, endpoint.model, system, parts, answer_type)
        value = answer_type.model_validate_json(reply.value)
    except api.StatusError as error:
        raise rejection(endpoint, error.status_code, error.message) from None
    except api.Unreachable as error:
        raise GraderFailure(f"{endpoint.name} could not be reached: {error}") from None
    except NoAnswer as error:
        raise GraderFailure(f"{endpoint.name} gave no answer: {error}.") from None
    except ValidationError:
        raise GraderFailure(f"{endpoint.name} did not answer in the form that was asked for.") from None
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        # The SDKs do not validate a reply, so one from some other kind of server fails where it is first used.
        raise GraderFailure(
            f"The reply for {endpoint.name} is not one of the {endpoint.provider} API. "
            f"Check {endpoint.provider.setting('BASE_URL')}."
        ) from error
    return Answer(value, endpoint.name, reply.input_tokens, reply.output_tokens)


def rejection(endpoint: Endpoint, status: int, message: str) -> GraderFailure:
    if status in SETTING_AT_FAULT:
        # The server's own words are left out here: they often repeat the key.
        setting = endpoint.provider.setting(SETTING_AT_FAULT[status])
        return MissingPart(f"{endpoint.name} answered with HTTP {status}. Check {setting} and the model's name.")
    return GraderFailure(f"{endpoint.name} answered with HTTP {status}: {endpoint.without_key(message)[:300]}")
