import os

import pytest

from tests.reader.servers import Web


@pytest.fixture(autouse=True)
def _stay_on_this_machine(monkeypatch):
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def web():
    with Web.running() as web:
        yield web


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def s3(s3_endpoint, _stay_on_this_machine, monkeypatch):
    """Points S3 clients at a local server, and returns a function that stores an object and returns its URL."""
    import obstore.store
    import urllib3

    settings = {"ENDPOINT": s3_endpoint, "ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "ALLOW_HTTP": "true"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    assert urllib3.request("PUT", f"{s3_endpoint}/bucket").status == 200
    store = obstore.store.S3Store("bucket")

    def put(data, key="some/key"):
        store.put(key, data)
        return f"s3://bucket/{key}"

    return put
