"""The user's own endpoint as a model: one JSON POST for each question."""

import msgspec

from sqljury.core.domain.model import Reply, Request, Usage
from sqljury.core.messages import msg
from sqljury.core.models.kinds import Model
from sqljury.core.models.transport.http_faults import failure_of
from sqljury.core.models.transport.http_guard import send_with_key
from sqljury.core.models.transport.keys import key_of


class _Answer(msgspec.Struct):
    sql: str | msgspec.UnsetType | None = msgspec.UNSET
    text: str | msgspec.UnsetType | None = msgspec.UNSET
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


class HttpModel(Model):
    async def ask(self, request: Request) -> Reply:
        body = msgspec.structs.asdict(request) | {"sampling": self.profile.sampling}
        response = await send_with_key("POST", self.profile.model, key_of(self.profile), body)
        try:
            answer = msgspec.json.decode(response.content, type=_Answer)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            answer = _Answer()
        if not response.is_success or answer.sql is answer.text is msgspec.UNSET:
            raise failure_of(response, expected=msg('JSON with "sql" or "text"'))
        usage = Usage(answer.input_tokens, answer.output_tokens, answer.cost, response.elapsed.total_seconds())
        return Reply(answer.sql or answer.text or "", usage=usage, sent=self.profile.sampling)

    async def check(self) -> None:
        # Any status shows that the server is up, and a HEAD sets no pipeline going.
        await send_with_key("HEAD", self.profile.model, key_of(self.profile))
