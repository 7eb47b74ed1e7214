"""`python -m tests.on_postgresql [PYTEST OPTIONS]` runs the tests that use the database again, on PostgreSQL."""

import os
import subprocess
import sys

from tests.servers import PostgreSQL

with PostgreSQL() as server:
    environment = os.environ | {"TEST_DATABASE_URL": server.url()}
    sys.exit(subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment).returncode)
