"""The real drivers of Snowflake, BigQuery and Trino, against scripted servers on the loopback interface."""

import gzip
import ipaddress
import json
import ssl
import threading
import uuid
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace

from sqljury.core.compare.settings import Settings
from sqljury.core.config.profiles import Config
from sqljury.core.domain.database import ColumnInfo, Database, Limits, Schema, Source, TableInfo
from sqljury.core.engines.connect import connect, describe
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.sql.diagnosing import repair_of
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.sources import DatabaseChoice, chosen_sources

x509 = pytest.importorskip("cryptography.x509")
from cryptography.hazmat.primitives import hashes, serialization  # noqa: E402
from cryptography.hazmat.primitives.asymmetric import rsa  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:Cannot create BigQuery Storage client")


@pytest.fixture(scope="module")
def key():
    return rsa.generate_private_key(65537, 2048)


def pem(key, passphrase=None):
    lock = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)


@pytest.fixture(scope="module")
def certificate(key, tmp_path_factory):
    """Of 127.0.0.1, signed by itself."""
    name, now = x509.Name.from_rfc4514_string("CN=loopback"), datetime.now(UTC)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    path = tmp_path_factory.mktemp("tls") / "loopback.pem"
    path.write_bytes(signed.public_bytes(serialization.Encoding.PEM))
    path.with_suffix(".key").write_bytes(pem(key))
    return path


@pytest.fixture
def serve(certificate, monkeypatch, tmp_path):
    """Starts a server that answers `reply(path, headers, body)`, a status and JSON. Returns its host and port."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    links, servers = {}, []
    monkeypatch.setattr("sqljury.core.engines.remote._shared_connections", links)

    def start(reply, tls=True):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                body = gzip.decompress(body) if self.headers.get("content-encoding") == "gzip" else body
                status, content = reply(self.path, self.headers, body.decode())
                sent = json.dumps(content).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", len(sent))
                self.end_headers()
                self.wfile.write(sent)

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"127.0.0.1:{server.server_port}"

    yield start
    for link in links.values():
        link.drop()
    for server in servers:
        server.shutdown()
        server.server_close()


class Snowflake:
    def __init__(self):
        self.logins, self.statements, self.errors = [], [], {}

    def __call__(self, path, headers, body):
        if "authenticator-request" in path:
            self.logins.append(json.loads(body)["data"])
            return 200, {"success": False, "code": "390190", "message": "No identity provider.\nAsk your admin."}
        if "login-request" in path:
            self.logins.append(json.loads(body)["data"])
            lasting = {"validityInSeconds": 3600, "masterValidityInSeconds": 3600}
            return 200, {"success": True, "data": {"token": "a", "masterToken": "b", "sessionId": 1} | lasting}
        if "query-request" not in path:
            return 200, {"success": True, "data": {}}
        self.statements.append(sql := json.loads(body)["sqlText"])
        data = {"queryId": str(uuid.uuid4())}
        if sql in self.errors:
            code, state, message = self.errors[sql]
            return 200, {"success": False, "code": code, "message": message, "data": data | {"sqlState": state}}
        columns = [{"name": name, "type": "text", "nullable": True, "length": 9, "byteLength": 9} for name in "AB"]
        rows = {"rowtype": columns, "rowset": [["9.0.0", "X"]], "total": 1, "queryResultFormat": "json"}
        return 200, {"success": True, "data": data | rows | {"statementTypeId": 4096}}


@pytest.fixture
def snowflake(serve, certificate, monkeypatch):
    pytest.importorskip("snowflake.sqlalchemy")
    server = Snowflake()
    url = f"snowflake://me@{serve(server)}/db/public?account=acme&custom_root_store_path={certificate}"

    def source(options="", secret="made-up-secret"):
        monkeypatch.setenv("SECRET", secret)
        choice = DatabaseChoice(url + options, "SECRET" if secret else None, read_only_role=True)
        return chosen_sources({"": Source("shop.duckdb")}, choice, Config())[""]

    server.source = source
    return server


def test_snowflake_is_signed_in_to_once_whatever_the_limits(snowflake):
    source = snowflake.source()
    for seconds in (30, 30, 2, 30):
        engine = connect(replace(source, limits=Limits(seconds)))
        assert engine.run("SELECT 1").rows
        engine.close()  # as when it is idle
    assert [login["PASSWORD"] for login in snowflake.logins] == ["made-up-secret"]
    assert [sql.split()[5] for sql in snowflake.statements if "TIMEOUT" in sql] == ["30", "2", "30"]


@pytest.mark.parametrize("form", ["file", "file with a passphrase", "variable"])
def test_snowflake_takes_a_key_pair(snowflake, key, tmp_path, form):
    passphrase = "made-up-phrase" if "passphrase" in form else ""
    (tmp_path / "rsa.p8").write_bytes(pem(key, passphrase.encode()))
    given = ("", pem(key).decode()) if form == "variable" else ("&private_key_file=~/rsa.p8", passphrase)
    assert connect(snowflake.source(*given)).run("SELECT 1").rows
    (login,) = snowflake.logins
    assert login["AUTHENTICATOR"] == "SNOWFLAKE_JWT" and login["TOKEN"].count(".") == 2
    assert not login.get("PASSWORD")


def test_snowflake_takes_a_token(snowflake):
    assert connect(snowflake.source("&authenticator=oauth")).run("SELECT 1").rows
    assert snowflake.logins[0]["TOKEN"] == "made-up-secret"


def test_snowflake_is_asked_for_sso_and_its_refusal_is_whole(snowflake):
    with pytest.raises(SqlJuryError, match="Ask your admin"):
        describe(snowflake.source("&authenticator=externalbrowser", secret=""))
    assert snowflake.logins[0]["AUTHENTICATOR"] == "EXTERNALBROWSER"


def test_a_suite_cannot_choose_how_to_sign_in():
    for option in ("authenticator=externalbrowser", "private_key_file=rsa.p8"):
        with pytest.raises(SqlJuryError):
            chosen_sources({"": Source(f"snowflake://me@127.0.0.1/db?{option}")}, DatabaseChoice(), Config())


@pytest.mark.parametrize(
    ("code", "state", "message", "outcome"),
    [
        ("000904", "42000", "SQL compilation error: error line 1 at position 7\ninvalid identifier 'X'", "sql_error"),
        ("002003", "42S02", "SQL compilation error:\nObject 'X' does not exist or not authorized.", "sql_error"),
        ("100051", "22012", "Division by zero", "sql_error"),
        ("100038", "22018", "Numeric value 'Job timed out' is not recognized", "sql_error"),
        ("000606", "57P03", "No active warehouse selected in the current session.", "database_error"),
        ("000630", "57014", "Statement reached its statement or warehouse timeout of 30 second(s)", "timeout"),
    ],
)
def test_snowflakes_errors_keep_their_cause_and_their_owner(snowflake, code, state, message, outcome):
    snowflake.errors["SELECT x"] = code, state, message
    engine = connect(snowflake.source())
    failure = engine.run("SELECT x")
    assert engine.run("SELECT 1").rows and len(snowflake.logins) == 1
    assert failure.outcome == outcome
    assert outcome == "timeout" or message.splitlines()[-1] in failure.first_line


def test_an_expired_snowflake_session_is_not_the_models_error(snowflake):
    snowflake.errors["SELECT x"] = "390114", None, "Authentication token has expired."
    engine = connect(snowflake.source())
    assert engine.run("SELECT x").outcome == "database_error"
    assert engine.run("SELECT 1").rows and len(snowflake.logins) == 2


@pytest.fixture
def bigquery(serve, monkeypatch, tmp_path):
    """Takes a function from a job to its one number, or to a status, reason and message."""
    pytest.importorskip("sqlalchemy_bigquery")
    user = dict.fromkeys(("client_id", "client_secret", "refresh_token", "token"), "made-up")
    (tmp_path / "user.json").write_text(json.dumps(user | {"type": "authorized_user", "expiry": "2099-01-01T00:00:00"}))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "user.json"))
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "shop")

    def start(answer, options=""):
        def reply(path, headers, body):
            found = answer(json.loads(body))
            if isinstance(found, tuple):
                status, reason, message = found
                return status, {"error": {"message": message, "errors": [{"reason": reason, "message": message}]}}
            table = {"schema": {"fields": [{"name": "n", "type": "INTEGER"}]}, "rows": [{"f": [{"v": str(found)}]}]}
            return 200, table | {"jobComplete": True, "totalRows": "1"}

        monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", f"http://{serve(reply, tls=False)}")
        return Source(f"bigquery://shop/d{uuid.uuid4().hex}{options}", read_only_role=True)

    return start


@pytest.mark.parametrize(("options", "cap"), [("", 10 * 2**30), ("?maximum_bytes_billed=5000", 5000)])
def test_bigquery_jobs_are_capped_and_sent_as_written(bigquery, options, cap):
    jobs, sql = [], "SELECT FORMAT('%d%%', 5)"
    assert connect(bigquery(lambda job: jobs.append(job) or 1, options)).run(sql).rows == [(1,)]
    (job,) = jobs
    assert (int(job["maximumBytesBilled"]), job["query"], job["defaultDataset"]["projectId"]) == (cap, sql, "shop")


@pytest.mark.parametrize(
    ("status", "reason", "message", "outcome"),
    [
        (403, "accessDenied", "Access Denied: Table x:y.t: No permission, or perhaps it does not exist.", "sql_error"),
        (404, "notFound", "Not found: Dataset shop:y", "sql_error"),
        (500, "bytesBilledLimitExceeded", "Query exceeded limit for bytes billed: 5000.", "sql_error"),
        (403, "accessDenied", "Access Denied: Project shop: No bigquery.jobs.create permission.", "database_error"),
        (403, "quotaExceeded", "Custom quota exceeded", "database_error"),
    ],
)
def test_whose_fault_a_bigquery_error_is(bigquery, status, reason, message, outcome):
    failure = connect(bigquery(lambda job: (status, reason, message))).run("SELECT 1")
    assert failure.outcome == outcome and str(failure.message).startswith(message)


def test_a_repair_is_found_on_a_warehouse_that_takes_seconds(bigquery):
    def answer(job):
        return (499, "stopped", "Job timed out") if int(job["jobTimeoutMs"]) < 5000 else job["query"].count("'a'")

    schema = Schema("bigquery", (TableInfo("t", (ColumnInfo("state", "STRING"),)),))
    gold, wrong = (f"SELECT count(*) FROM t WHERE state = '{state}'" for state in "ab")
    assert repair_of((gold,), wrong, QueryRunner(Database(bigquery(answer), schema, "")), Settings()).repair


@pytest.mark.parametrize(
    ("options", "password_env", "tls"),
    [("", "SECRET", True), ("?http_scheme=https", None, True), ("", None, False)],
)
def test_trino_takes_a_password_on_any_port(serve, certificate, monkeypatch, options, password_env, tls):
    pytest.importorskip("trino")
    monkeypatch.setenv("SECRET", "made-up-secret")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    signed = []

    def reply(path, headers, body):
        signed.append("Authorization" in headers)
        column = {"name": "n", "type": "bigint", "typeSignature": {"rawType": "bigint", "arguments": []}}
        return 200, {"id": "1", "infoUri": "", "stats": {}, "columns": [column], "data": [[1]]}

    source = Source(f"trino://me@{serve(reply, tls)}/hive/s{options}", password_env=password_env, read_only_role=True)
    assert connect(source).run("SELECT 1").rows == [(1,)]
    assert set(signed) == {bool(password_env)}
