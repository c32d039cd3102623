"""A private MariaDB server, or MySQL if SQLJURY_TEST_MYSQLD names its mysqld."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pytest
import trustme

MYSQLD = os.environ.get("SQLJURY_TEST_MYSQLD")
PASSWORD = "open-sesame-胡麻"
USER = f"""
CREATE USER jury@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
GRANT ALL ON *.* TO jury@'127.0.0.1' WITH GRANT OPTION;
"""


class Server(NamedTuple):
    port: int
    folder: Path  # which it may write to, and which holds ca.pem

    def url(self, database, user="jury"):
        return f"mysql://{user}@127.0.0.1:{self.port}/{database}"

    def execute(self, script):
        """Runs statements as a user with every privilege, and returns the rows of the last."""
        import pymysql

        options = {"client_flag": pymysql.constants.CLIENT.MULTI_STATEMENTS, "autocommit": True, "ssl_disabled": True}
        with pymysql.connect(
            host="127.0.0.1", port=self.port, user="jury", password=PASSWORD.encode(), **options
        ) as connection:
            cursor = connection.cursor()
            cursor.execute(f"SET lock_wait_timeout = 5; {script}")
            while cursor.nextset():
                pass
            return list(cursor.fetchall())


@pytest.fixture(scope="session")
def mysql():
    program = MYSQLD or shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not program:
        pytest.skip("MariaDB is not installed")
    pymysql = pytest.importorskip("pymysql")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder, authority = Path(name), trustme.CA()
        server = Server(port, folder)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("db.example").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "user.sql").write_text(f"SET NAMES utf8mb4;{USER}", encoding="utf-8")
        common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--innodb-buffer-pool-size=16M"]
        common += ["--user=root"] * (os.geteuid() == 0) + ["--innodb-log-file-size=4M"] * (not MYSQLD)
        install = [program, *common, "--initialize-insecure"] if MYSQLD else ["mariadb-install-db", *common]
        subprocess.run(install, check=True, capture_output=True)
        options = [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket", "--skip-name-resolve"]
        options += [f"--init-file={folder}/user.sql", f"--secure-file-priv={folder}", "--skip-log-bin"]
        options += [f"--ssl-cert={folder}/server.pem", f"--ssl-key={folder}/server.pem"]
        options += ["--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0", "--loose-mysqlx=off"]
        with (folder / "log").open("w") as log, subprocess.Popen([program, *common, *options], stderr=log) as process:
            try:
                for _ in range(1200):
                    assert process.poll() is None, (folder / "log").read_text()
                    try:
                        server.execute("DO 1")
                        break
                    except pymysql.OperationalError:
                        time.sleep(0.05)
                yield server
            finally:
                process.kill()
