"""Patterns and context windows, from the command to the stored session."""

import pytest

from faults.rig import asked, jury, long, right
from loopback import Loopback, error
from sqljury.core.domain.model import Exchange, Profile, Reply, Request
from sqljury.core.errors import SqlJuryError
from sqljury.core.models.window import Window, window_of
from sqljury.sessions.api.start import run
from sqljury.sessions.session import pack_transcript, unpack_transcript


@pytest.mark.parametrize(
    ("model", "settings", "window"),
    [
        ("gpt-4", {"sampling": {"max_tokens": 4000}}, Window(8192, 256)),
        ("openai/gpt-4", {}, Window(8192, 256)),
        ("gpt-4", {"context_window": 500, "sampling": {"max_tokens": 100}}, Window(500, 100)),
        ("hosted_vllm/gpt-4", {}, None),
        ("ollama/llama3.1", {}, None),
        ("ollama/llama3.1", {"sampling": {"num_ctx": 2048}}, Window(2048, 256)),
    ],
)
def test_where_a_window_comes_from(model, settings, window):
    assert window_of(Profile("m", model, **settings)) == window


def test_a_pattern_that_matches_nothing_is_named_with_its_line(rig):
    rig.write_suite(1)
    (context := rig.folder / "narrow.yaml").write_text("tables:\n  - t\n  - tt\n")
    with pytest.raises(SqlJuryError, match=r"narrow\.yaml, line 3: 'tt'"):
        run(rig.suite, models=["http://127.0.0.1:9/never"], context=context)


def test_a_pattern_on_an_empty_database_offers_no_empty_choice(rig):
    rig.change("DROP TABLE t")
    rig.write_suite(["SELECT 1"], context={"tables": ["t"]})
    assert "The database has no tables." in jury("check", rig.suite, code=1)


def test_check_reports_patterns_and_hidden_tables(rig):
    rig.change("CREATE VIEW v AS SELECT n FROM t")
    rig.write_suite(["SELECT sum(n) FROM v", "SELECT sum(n) FROM t"], context={"exclude_tables": ["t", "x*"]})
    said = jury("check", rig.suite, code=1)
    assert "table pattern: 'x*'" in said and "q1: hidden table" in said and "q0" not in said


def test_an_overflow_holds_back_the_rest_and_a_retry_sends_them(rig):
    rig.write_suite(9)
    small = True
    with Loopback(lambda call: error(400, "prompt is too long") if small else right(call)) as server:
        said = rig.run(*rig.config(m={"model": server.url, "concurrency": 1}), "--headless")
        assert [asked(call) for call in server.calls] == [0]
        assert rig.outcomes() == ["prompt_too_long"] * 9 and "unreachable" not in said.lower()
        small = False
        jury("retry", rig.session, "--headless")
    assert rig.outcomes() == ["pass"] * 9


@long
def test_a_known_window_refuses_only_what_cannot_fit(rig):
    with Loopback() as server:
        model = "-m", "gpt-4", "--api-base", server.url
        # 7,200 characters, and more than 8,192 tokens.
        rig.write_suite(2, context={"notes": "顧客別の受注金額を教えて" * 600})
        assert "8,192" in rig.run(*model, "--headless", code=1)
        assert not server.calls and not rig.session.exists()
        # 42,000 characters, and 7,000 tokens.
        rig.write_suite(2, context={"notes": "order " * 7000})
        rig.run(*model, "--dry-run")


def test_prompts_that_differ_a_little_share_their_storage():
    schema = "\n\n".join(f"CREATE TABLE 表{n} ({'a INT, ' * 40});" for n in range(400)) + "\\n\\n\n\n"
    stored = {}
    for number in range(20):
        exchanges = [Exchange(Request(({"role": "user", "content": f"{number}\n\n{schema}"},)), Reply())]
        name, blobs = pack_transcript(exchanges)
        stored |= blobs
        assert unpack_transcript(name, stored.get) == exchanges
    assert sum(map(len, stored.values())) < 4 * len(schema)
