"""What a provider's error says, whether it came with an HTTP status, inside a stream or in place of a reply."""

import re
from dataclasses import dataclass
from typing import Self

from evaluation.models.loose_json import Json, parsed, table, tables, text

# Not OpenAI's "You exceeded your current quota": other servers say the same of a limit that passes in a minute.
CREDIT_CODES = re.compile(
    r"402|insufficient_quota|credit_balance_exhausted|billing_\w+|budget_exceeded|\w+_(spend|usage)_limit_\w+"
)
CREDIT_WORDS = re.compile(r"credit balance is too low|reached your specified (workspace )?API usage limits")
TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|prompt is too long|too many (input )?tokens|maximum (model|prompt) length"
    r"|(input|prompt) token count",
    re.IGNORECASE,
)
PASSING_STATUSES = {408, 409, 429}


@dataclass(eq=False)
class ProviderError(Exception):
    """`status` is None for an error inside a reply that began as a success. `words` may repeat the key."""

    status: int | None
    words: str
    codes: tuple[str, ...] = ()

    @classmethod
    def from_http(cls, status: int, body: str) -> Self:
        return cls._read(status, parsed(body) or {}, body)

    @classmethod
    def inside(cls, reply: Json) -> Self | None:
        """From a whole reply or one event of a stream, if it reports an error."""
        for part in (reply, table(reply.get("response")), *tables(reply.get("choices"))):
            if part.get("error") or part.get("type") == "error" or part.get("status") == "failed":
                return cls._read(None, part, "it gave no reason")
        return cls(None, "it gave no reason") if reply.get("type") == "response.failed" else None

    @classmethod
    def _read(cls, status: int | None, body: Json, otherwise: str) -> Self:
        error = table(body.get("error")) or body
        codes = (error.get("type"), error.get("code"), table(error.get("details")).get("error_code"))
        words = text(error.get("message")) or text(body.get("error")) or otherwise
        # A router's own message may say only that the provider behind it failed.
        words = f"{words} {text(table(error.get('metadata')).get('raw'))}".encode(errors="replace").decode()
        return cls(status, " ".join(words.replace("\0", " ").split()), tuple(str(code) for code in codes if code))

    @property
    def out_of_credit(self) -> bool:
        return (
            self.status == 402 or any(map(CREDIT_CODES.fullmatch, self.codes)) or bool(CREDIT_WORDS.search(self.words))
        )

    @property
    def too_long(self) -> bool:
        """Whether the conversation does not fit the model's window."""
        said = " ".join((*self.codes, self.words))
        return self.status == 413 or (self.status not in PASSING_STATUSES and bool(TOO_LONG.search(said)))

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in PASSING_STATUSES or self.status >= 500
