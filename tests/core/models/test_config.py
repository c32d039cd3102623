import pytest

from sqljury.core.config.profiles import Config, DatabaseEntry, load_config, resolve_profiles
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.errors import SqlJuryError

A, B = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
CONFIG = Config({"work": Profile("work", "gpt-4.1", key_env="WORK_KEY", sampling={"seed": 1})})


def load(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    return load_config(tmp_path / "config.yaml")


def test_a_config_is_read(tmp_path):
    config = load(
        tmp_path,
        f"""
profiles:
  4.10:
    model: hosted_vllm/m
    api_base: {A}
    key_env: KEY
    sampling: {{temperature: 0.5, max_tokens: 9, extra_body: {{top_k: 2}}}}
    prices: {{input: 1, output: 2}}
    concurrency: 8
    timeout: 30
  mine: {{model: "python:code/rag.py:ask"}}
databases:
  shop: {{url: "postgresql://reader@localhost:5432/shop", password_env: PASS, read_only_role: true}}
""",
    )
    sampling = {"temperature": 0.5, "max_tokens": 9, "extra_body": {"top_k": 2}}
    assert config.profiles == {
        "4.10": Profile("4.10", "hosted_vllm/m", ModelKind.LITELLM, A, "KEY", sampling, 8, 30, 1, 2),
        "mine": Profile("mine", f"{tmp_path}/code/rag.py:ask", ModelKind.PYTHON),
    }
    assert config.databases == {"shop": DatabaseEntry("postgresql://reader@localhost:5432/shop", "PASS", True)}


def test_only_the_home_folder_is_searched(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("profiles: {theirs: {model: x}}")
    assert load_config(None) == Config()
    home.mkdir()
    (home / "config.yaml").write_text("profiles: {mine: {model: x}}\ndatabases:\n")
    assert list(load_config(None).profiles) == ["mine"]
    with pytest.raises(SqlJuryError, match=r"absent\.yaml"):
        load_config(tmp_path / "absent.yaml")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("key_env: sk-SECRET", "not its value"),
        ("key_env: gsk_SECRETabcdefghij0123456789", "not its value"),
        ("api_base: http://user:SECRET@localhost/v1", "key_env"),
        ("api_base: http://localhost/v1?api-key=SECRET", "key_env"),
        ("api_base: localhost:8000", "not a URL"),
        ("sampling: {api_key: SECRET}", "key_env"),
        ("sampling: {extra_headers: {a: SECRET}}", "key_env"),
        ("sampling: {extra_body: {auth_token: SECRET}}", "key_env"),
        ("sampling: {base_url: x}", "not a sampling setting"),
        ("concurrency: 0", "from 1 to 256"),
        ("timout: 3", "timeout"),
    ],
)
def test_an_error_names_the_line_and_the_fix_but_no_secret(tmp_path, line, words):
    with pytest.raises(SqlJuryError, match=r"config\.yaml, line 4") as raised:
        load(tmp_path, f"profiles:\n  a:\n    model: x\n    {line}\n")
    assert words in str(raised.value)
    assert "SECRET" not in str(raised.value)


def test_a_key_in_a_profile_is_refused(tmp_path):
    with pytest.raises(SqlJuryError, match="key_env"):
        load(tmp_path, "profiles: {a: {model: x, api_key: y}}")


def test_a_database_password_is_refused(tmp_path):
    with pytest.raises(SqlJuryError, match="password_env"):
        load(tmp_path, "databases:\n  a:\n    url: postgresql://me:pass@localhost/db\n")


@pytest.mark.parametrize(
    ("models", "names"),
    [
        (["hosted_vllm/m0", "openrouter/qwen/qwen3", "work"], ["m0", "qwen3", "work"]),
        (["python:a.b:ask", "http://127.0.0.1:1/v2/answer", "http://127.0.0.1:1"], ["ask", "answer", "127.0.0.1:1"]),
        (["openai/m", "azure/m"], ["openai/m", "azure/m"]),
        ([f"openai/m@{A}", f"openai/m@{B}"], ["m@127.0.0.1:1", "m@127.0.0.1:2"]),
        (["openai/work", "work"], ["openai/work", "work"]),
        (["m", "m"], ["m", "m (2)"]),
        (["vertex_ai/claude@2025"], ["claude@2025"]),
    ],
)
def test_names_are_short_and_unique(models, names):
    assert [profile.name for profile in resolve_profiles(models, CONFIG)] == names


def test_flags_never_redirect_a_profile():
    work, bare = resolve_profiles(
        ["work", "openai/m"], CONFIG, api_base=A, key_env="KEY", concurrency=9, sampling={"temperature": 1}
    )
    assert (work.api_base, work.key_env, work.sampling) == (None, "WORK_KEY", {"seed": 1, "temperature": 1})
    assert (bare.api_base, bare.key_env) == (A, "KEY")
    assert work.concurrency == bare.concurrency == 9


def test_a_model_with_its_own_endpoint_does_not_get_the_key_for_api_base():
    shared, own = resolve_profiles(["openai/a", f"openai/b@{B}"], CONFIG, api_base=A, key_env="KEY")
    assert (shared.api_base, shared.key_env, own.api_base, own.key_env) == (A, "KEY", B, None)


@pytest.mark.parametrize(
    ("models", "flags", "words"),
    [
        (["work"], {"api_base": A}, "applies to none"),
        (["work"], {"key_env": "KEY"}, "applies to none"),
        (["gpt-4.1", f"openai/m@{A}"], {"key_env": "KEY"}, "one key to"),
        (["gpt-4.1", "claude-x"], {"key_env": "KEY"}, "one key to"),
        (["openai/m@http://me:pass@localhost/v1"], {}, "credential"),
        (["https://token@localhost/ask"], {}, "credential"),
        (["m"], {"sampling": {"api_key": "x"}}, "credential"),
        (["python:rag.py"], {}, "names no function"),
        ([""], {}, "empty"),
    ],
)
def test_refusals(models, flags, words):
    with pytest.raises(SqlJuryError, match=words):
        resolve_profiles(models, CONFIG, **flags)
