"""A private PostgreSQL server."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest


class Server(NamedTuple):
    url: str  # of a superuser, without the password
    password: str

    def admin(self):
        import psycopg

        return psycopg.connect(self.url, password=self.password, autocommit=True)


@pytest.fixture(scope="session")
def postgres():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed")
    pytest.importorskip("psycopg")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Server(f"postgresql://jury@127.0.0.1:{port}/postgres", "open-sesame")
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [found[-1].with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        Path(folder, "password").write_text(server.password)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "jury", "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-locale", "-N")
        options = f"-p {port} -h 127.0.0.1 -k '' -F"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            yield server
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
