import pytest

from sqljury.core.domain.answer import Answer, Attempt
from sqljury.core.domain.model import Reply
from sqljury.core.domain.suite import SmokeCheck
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.smoke.scoring import verdict_of
from sqljury.suites.format.load import load_suite

CODING = SmokeCheck("coding", name="f", required=("return",), forbidden=("eval(",))
NO_RE = SmokeCheck("coding", name="f", forbidden=("import re", "'x'"))
JSON = SmokeCheck("json_schema", required=("a", "b"))


@pytest.mark.parametrize(
    ("check", "text", "failure"),
    [
        (CODING, "Here it is:\n\nimport re\n\ndef f(x):\n    return x\n\nThat's all.", None),
        (CODING, "```py\r\ndef f(x):\r\n    return x  # not eval(x)\r\n```\r\nUse:\n```\nf(1)\n```", None),
        (CODING, "1. Code:\n   ```python\n   def f(x):\n       return '\\d'\n   ```", None),
        (CODING, "def f(x):\n    pass  # return", "lacks `return`"),
        (CODING, "def f(x):\n    return eval(x)", "`eval(`, which is forbidden"),
        (CODING, "```\n# def f(x): return x\n```", "defines no function f"),
        (CODING, "def ff(x):\n    return x", "defines no function f"),
        (CODING, "<think>\ndef f(x):\n    return x\n</think>I cannot.", "defines no function f"),
        (CODING, "def f(x):\n    return " + "(" * 20_000, "does not parse"),
        (CODING, "def f(x):\n    return " + "-" * 40_000 + "1", "does not parse"),
        (CODING, "def f(x):\n    return '\0'", "does not parse"),
        (CODING, 'def f(x):\n    print("return", f"return{x}")', "lacks `return`"),
        (CODING, "def f(x):\n    return literal_eval(x), 'eval('", None),
        (CODING, "def f(x):\n    return f'{eval (x)}'", "forbidden"),
        (NO_RE, "import requests\ndef f(): 'import re'", None),
        (NO_RE, "from re import sub\ndef f(): pass", "forbidden"),
        (NO_RE, "import os, re as r\ndef f(): pass", "forbidden"),
        (NO_RE, "def f(): __import__('re')", "forbidden"),
        (NO_RE, 'def f(): g("x")', "forbidden"),
        (CODING, "x" * 60_000, "longer than"),
        (JSON, ' {"a": null, "b": []}\n', None),
        (JSON, '{"a": 1}', "lacks b"),
        (JSON, '{"a": NaN, "b": 1}', "does not parse"),
        (JSON, '{"a": 1, "b": 2} Hope this helps!', "text follows"),
        (JSON, 'Here:\n```json\n{"a": 1, "b": 2}\n```', "preamble comes before the JSON, which is in a code fence"),
        (JSON, '["a", "b"]', "a list"),
        (JSON, '{"a":' * 100_000, "does not parse"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_scoring(check, text, failure):
    verdict = verdict_of(check, Answer(attempt=Attempt(Reply(text))))
    assert verdict.custom_ex is (failure is None), str(verdict.reason)
    assert (failure or "") in str(verdict.reason)


def test_tools_that_never_went_out_are_not_blamed_on_the_server():
    check = load_suite("smoke").cases[2].smoke
    verdict = verdict_of(check, Answer(attempt=Attempt(Reply("Hello", sent={"model": "m"}), saw_tools=False)))
    assert "litellm sends this provider no tools" in str(verdict.reason)


def test_the_code_is_never_run(tmp_path):
    code = f"```\nopen({str(tmp_path / 'ran')!r}, 'w')\ndef f(): return 1\n```"
    assert verdict_of(CODING, Answer(attempt=Attempt(Reply(code)))).custom_ex
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("{id: a, scorer: coding, prompt: p}", "line 3: a coding task needs the name of its function"),
        ("{id: a, scorer: coding, prompt: p, function: f, forbidden: '# TODO'}", "holds no code"),
        ("{id: a, scorer: code, prompt: p}", "'coding', 'json_schema' or 'tool_call'"),
        ("{id: a, scorer: json_schema, prompt: p, forbidden: x}", "`forbidden` is for the scorer coding"),
        ("{id: a, scorer: tool_call, prompt: p, tools: [{name: look}], tool: lok}", "Did you mean 'look'"),
    ],
)
def test_a_bad_suite_is_explained(tmp_path, case, message):
    (tmp_path / "s.yaml").write_text(f"kind: smoke\ncases:\n  - {case}\n")
    with pytest.raises(SqlJuryError, match=message):
        load_suite(tmp_path / "s.yaml")


def test_an_unknown_kind_is_explained(tmp_path):
    (tmp_path / "s.yaml").write_text("id: a\nkind: smok\n")
    with pytest.raises(SqlJuryError, match=r"line 2: there is no kind(.|\n)*Did you mean 'smoke'"):
        load_suite(tmp_path / "s.yaml")
