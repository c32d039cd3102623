"""The user's own function as a model. Its code runs on other threads, so time limits hold when it blocks."""

import asyncio
import importlib.util
import inspect
import os
import pkgutil
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from sqljury.core.domain.agent import RUN_SQL
from sqljury.core.domain.model import Fault, FaultKind, Profile, Reply, Request
from sqljury.core.messages import Words, joined, msg
from sqljury.core.models.kinds import REPLY_LIMIT, TOO_LARGE, CallError, Model
from sqljury.core.models.own_queries import OwnQueries
from sqljury.core.models.replies.report import read_report

_OFFERED = (*Request.__struct_fields__, "sampling", RUN_SQL)


class PythonModel(Model):
    def __init__(self, profile: Profile, given: Callable[..., object] | None = None) -> None:
        """Without `given`, the function is imported from where the profile says."""
        super().__init__(profile)
        self._given = given
        # The import uses these threads too: at a concurrency of 1, a connection that it opens stays usable.
        self._threads = ThreadPoolExecutor(profile.concurrency)
        self._loading: asyncio.Future[Callable[..., object] | Fault] | None = None

    async def check(self) -> None:
        await self._function()

    async def ask(self, request: Request) -> Reply:
        function = await self._function()
        if RUN_SQL not in inspect.signature(function).parameters:
            return await self._ask(function, request, {})
        with closing(OwnQueries()) as queries:
            reply = await self._ask(
                function, request, {RUN_SQL: queries.run_async if _is_async(function) else queries.run}
            )
            return queries.added_to(reply)

    async def _ask(self, function: Callable[..., object], request: Request, more: dict[str, object]) -> Reply:
        offered = more | msgspec.structs.asdict(request) | {"sampling": dict(self.profile.sampling)}
        # The smoke gate's requests are prompts with no question of their own.
        offered["question"] = request.question or (request.messages[-1]["content"] if request.messages else "")
        try:
            answer = await asyncio.wrap_future(self._threads.submit(_call, function, offered))
        except asyncio.CancelledError:
            # A thread cannot be stopped, so later calls get new ones.
            self._threads = ThreadPoolExecutor(self.profile.concurrency)
            raise
        if inspect.isawaitable(answer):
            answer = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_finish(answer), _loop_of(os.getpid())))
        return _reply(answer)

    async def _function(self) -> Callable[..., object]:
        if self._loading is None:
            self._loading = asyncio.wrap_future(self._threads.submit(_load, self.profile.model, self._given))
        loaded = await asyncio.shield(self._loading)
        if isinstance(loaded, Fault):
            self._loading = None
            raise CallError(loaded)
        given = [name for name, value in self.profile.sampling.items() if value is not None]
        if given and not _takes(loaded, "sampling"):
            message = msg(
                "The function cannot be sent {names}. Give it a parameter named sampling.", names=", ".join(given)
            )
            raise CallError(Fault(FaultKind.REJECTED, message))
        return loaded


def _reply(answer: object) -> Reply:
    """Reads what the function returned. A fault is returned too, since it concerns this call alone."""
    if isinstance(answer, Fault):
        return Reply(fault=answer)
    if isinstance(answer, str | None):
        answer = {"text": answer}
    elif isinstance(answer, list | tuple):
        answer = {"sql": answer}
    if not isinstance(answer, Mapping):
        message = msg("The function returned {type}, not text, a dict or a list.", type=type(answer).__name__)
        return Reply(fault=Fault(FaultKind.MALFORMED, message))
    try:
        reply = read_report(answer)
    except CallError as error:
        return Reply(fault=error.fault)
    texts = (reply.text, reply.prose, *reply.samples, *map(repr, reply.steps or ()))
    return reply if sum(len(text.encode(errors="replace")) for text in texts) <= REPLY_LIMIT else Reply(fault=TOO_LARGE)


@cache
def _loop_of(process_id: int) -> asyncio.AbstractEventLoop:
    """The loop for async functions. It outlives a run, since their clients may be bound to it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _load(target: str, given: Callable[..., object] | None) -> Callable[..., object] | Fault:
    place, _, name = target.rpartition(":")
    try:
        function: Callable[..., object] = attrgetter(name)(_import(place)) if given is None else given
        _arguments(function, dict.fromkeys(_OFFERED))
    except BaseException as error:  # noqa: BLE001 - the user's code, which may even call sys.exit
        return _fault(FaultKind.NO_SUCH_MODEL, msg("Cannot load {target}:", target=target), error)
    return function


def _import(place: str) -> object:
    importlib.invalidate_caches()
    if not place.endswith(".py"):
        # The current folder joins the path only if the named module is to be found nowhere else.
        if importlib.util.find_spec(place.partition(".")[0]) is None:
            sys.path.append(str(Path.cwd()))
        return pkgutil.resolve_name(f"{place}:")
    path = Path(place).absolute()
    name = f"{path.stem}_" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.path.insert(0, str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _arguments(function: Callable[..., object], offered: dict[str, Any]) -> inspect.BoundArguments:
    """Parameters are filled by name. A first one with any other name gets the question."""
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())
    named = {name: value for name, value in offered.items() if _takes(function, name)}
    first = parameters[0] if parameters else None
    if first and first.kind < first.KEYWORD_ONLY and (first.name == "question" or first.name not in offered):
        named.pop(first.name, None)
        return signature.bind(offered["question"], **named)
    return signature.bind(**named)


def _is_async(function: Callable[..., object]) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, inspect.unwrap(function), type(function).__call__)))


def _takes(function: Callable[..., object], name: str) -> bool:
    parameters = inspect.signature(function).parameters
    return name in parameters or any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())


def _call(function: Callable[..., object], offered: dict[str, Any]) -> object:
    try:
        bound = _arguments(function, offered)
        return function(*bound.args, **bound.kwargs)
    except BaseException as error:  # noqa: BLE001 - the user's code
        return _fault(FaultKind.SERVER, msg("The function raised"), error)


async def _finish(answer: Awaitable[object]) -> object:
    try:
        return await answer
    except BaseException as error:  # noqa: BLE001 - the user's code; after a cancellation nobody reads this
        return _fault(FaultKind.SERVER, msg("The function raised"), error)


def _fault(kind: FaultKind, lead: Words, error: BaseException) -> Fault:
    trace = "".join(traceback.format_exception(error, limit=-4, chain=False))
    return Fault(kind, joined(" ", [lead, f"{type(error).__name__}: {error}"]), body=trace)
