import subprocess
import sys

import pytest

from tests.servers import ROOT, create_production_server

# Follows a worker's teardown: it collects the lost connection, then restores its messages.
LOSE_CONNECTION_CODE = """
from mpaa_site.celery import app
connection = app.connection_for_read()
queue = connection.SimpleQueue("example")
queue.put({})
queue.get(timeout=30)
channel = connection.default_channel
channel._disconnect_pools()
connection.transport.client = None
channel.qos.restore_unacked_once()
print("survived")
"""


@pytest.mark.slow
def test_losing_redis_with_an_unacknowledged_message_raises_no_error(tmp_path):
    with create_production_server(tmp_path) as server:
        environment = server.environment | {"DJANGO_SETTINGS_MODULE": "mpaa_site.settings"}
        command = [sys.executable, "-c", LOSE_CONNECTION_CODE]
        result = subprocess.run(
            command, env=environment, cwd=ROOT, capture_output=True, text=True, check=False
        )
    assert result.stdout == "survived\n", result.stderr
