"""The user's own endpoint as a model: one JSON POST for each question."""

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.model import Reply, Request
from sqljury.core.messages import msg
from sqljury.core.models.kinds import CallError, Model
from sqljury.core.models.replies.report import is_report, read_report
from sqljury.core.models.transport.http_faults import error_in, failure_of, json_of
from sqljury.core.models.transport.http_guard import send_with_key
from sqljury.core.models.transport.keys import key_of


class HttpModel(Model):
    async def ask(self, request: Request) -> Reply:
        body = msgspec.structs.asdict(request) | {"sampling": self.profile.sampling}
        response = await send_with_key("POST", self.profile.model, key_of(self.profile), body)
        fields = json_of(response.content)
        if not response.is_success or not isinstance(fields, dict) or (error_in(fields) and not is_report(fields)):
            raise failure_of(response, expected=msg('JSON with "sql" or "text"'))
        try:
            reply = read_report(fields)
        except CallError as error:
            raise CallError(replace(error.fault, status=response.status_code, body=response.text)) from None
        usage = replace(reply.usage, seconds=response.elapsed.total_seconds())
        return replace(reply, usage=usage, sent=self.profile.sampling)

    async def check(self) -> None:
        # Any status shows that the server is up, and a HEAD sets no pipeline going.
        await send_with_key("HEAD", self.profile.model, key_of(self.profile))
