"""A column's requests are built from its own prompt and context."""

import msgspec
import pytest
from msgspec.structs import replace

from made_runs import plan_of
from sqljury.core.domain.context import Context, LogicalTable, Prompt, SemanticModel
from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.domain.model import Column, Profile
from sqljury.core.tasks.task import task_for
from sqljury.sessions.state import State

SEMANTIC = SemanticModel("shop", (LogicalTable("orders", "orders"),))
SCHEMA = Schema("duckdb", (TableInfo("orders", (ColumnInfo("id", "INTEGER"),)),))
MODEL = Profile("a", "m")
COLUMNS = (
    Column("own", MODEL),
    Column("noted", MODEL, context="noted"),
    Column("noted again", MODEL, context="noted", repeat=2),
    Column("terse", MODEL, prompt="terse", context="noted"),
)


def varied(kind):
    plan = plan_of(["a"], 1, kind)
    return replace(
        plan,
        suite=replace(plan.suite, prompt=Prompt("{context}", "{question}"), context=Context(semantic=SEMANTIC)),
        columns=COLUMNS,
        databases={"db": replace(plan.databases["db"], schema=SCHEMA)},
        prompts={"terse": Prompt("Be terse. {context}", "{question}")},
        contexts={"noted": Context(notes="売上は税抜", semantic=SEMANTIC)},
    )


@pytest.mark.parametrize("kind", ["sql", "agent"])
def test_each_variant_is_sent_its_own_prompt_and_context(kind):
    plan = varied(kind)
    task = task_for(plan, None)
    if kind == "sql":
        requests = [task.request(plan.suite.cases[0], column) for column in COLUMNS if column.repeat == 1]
    else:
        requests = [request for _, request in task.analyst_requests()]
    said = [request.messages[0]["content"] for request in requests]
    assert [("売上は税抜" in text, "Be terse" in text) for text in said] == [
        (False, False),
        (True, False),
        (True, True),
    ]


def test_a_context_is_stored_once_and_only_repeats_are_grouped():
    plan = varied("sql")
    assert msgspec.json.encode(plan).decode().count("売上は税抜") == 1
    assert plan.profiles == (MODEL,)
    assert State(plan).runs == {"own": ["own"], "noted": ["noted", "noted again"], "terse": ["terse"]}
