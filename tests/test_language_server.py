"""Messages arrive in an editor: python-lsp-server, driven over the protocol."""

import os
import queue
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from pylsp_jsonrpc.streams import JsonRpcStreamReader, JsonRpcStreamWriter
from sample_shop import SHOP, popular

BIN = Path(sys.executable).parent
SETUP = "[pylint.main]\nload-plugins = impact_lint\ndisable = C\n\n[flake8]\nenable-extensions = ILT\n"
INFORMATION, WARNING = 3, 2


def diagnostics(repo, plugins, path, text):
    """What the server publishes when a file is opened with that text."""
    plugins = {name: {"enabled": False} for name in ("pycodestyle", "pyflakes", "mccabe")} | plugins
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BIN / "pylsp"], cwd=repo.root, env=environment, **pipes) as server:
        received, writer = queue.Queue(), JsonRpcStreamWriter(server.stdin)
        listener = threading.Thread(target=JsonRpcStreamReader(server.stdout).listen, args=(received.put,))
        listener.start()

        def send(method, params, **more):
            writer.write({"jsonrpc": "2.0", "method": method, "params": params, **more})

        try:
            send("initialize", {"processId": None, "rootUri": repo.root.as_uri(), "capabilities": {}}, id=1)
            send("initialized", {})
            send("workspace/didChangeConfiguration", {"settings": {"pylsp": {"plugins": plugins}}})
            document = {"uri": (repo.root / path).as_uri(), "languageId": "python", "version": 1, "text": text}
            send("textDocument/didOpen", {"textDocument": document})
            while (message := received.get(timeout=90)).get("method") != "textDocument/publishDiagnostics":
                pass
        finally:
            server.kill()
            listener.join()
    published = message["params"]["diagnostics"]
    return sorted((entry["code"], entry["range"]["start"]["line"] + 1, entry["severity"]) for entry in published)


@pytest.fixture
def shop(repo):
    return repo.write(SHOP | popular() | {"setup.cfg": SETUP})


def test_an_informational_message_that_comes_first_is_not_lost(shop):
    found = diagnostics(shop, {"pylint": {"enabled": True}}, "shop/core.py", SHOP["shop/core.py"])
    assert found == [("I7801", 1, INFORMATION)]


def test_both_linters_see_the_unsaved_text(shop):
    plugins = {"pylint": {"enabled": True, "executable": str(BIN / "pylint")}, "flake8": {"enabled": True}}
    found = diagnostics(shop, plugins, "shop/core.py", SHOP["shop/core.py"] + "\n\ndef fresh():\n    return 1\n")
    assert found == [("I7801", 1, INFORMATION), ("ILT102", 5, WARNING), ("W7802", 5, WARNING)]
