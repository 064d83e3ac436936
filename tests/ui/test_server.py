import http.client
import json
import signal
import socket
import sys
from urllib.parse import urlsplit

from cam import Cam
from cam.ui import memories


def ask(url, path, *, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def test_only_the_printed_address_is_served(served):
    url = urlsplit(served.url)
    page, token = f"/?{url.query}", url.query.removeprefix("token=")
    assert url.hostname == "127.0.0.1"
    status, _, headers = ask(served.url, page)
    assert status == 200
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]

    for path in ("/", "/?token=wrong", "/?token=%C3%A9", "/api/tree", "/assets/../app.py"):
        assert ask(served.url, path)[0] == 403, path
    assert ask(served.url, page, Host=f"rebound.example:{url.port}")[0] == 403
    forget = {"method": "POST", "body": json.dumps({"id": served.faded}), "X_Cam_Token": token}
    assert ask(served.url, "/api/forget", Origin="http://elsewhere.example", **forget)[0] == 403
    assert ask(served.url, f"/api/forget?id={served.faded}", X_Cam_Token=token)[0] == 404
    assert "forgotten" not in served.cam.mem_show(served.faded)

    for path, code in (
        ("/api/memory?id=0123456789ab", "not_found"),
        ("/api/symbol?path=../outside.py", "usage"),
        ("/api/tree?offset=x", "usage"),
    ):
        assert json.loads(ask(served.url, path, X_Cam_Token=token)[1])["error"]["code"] == code
    assert ask(served.url, "/api/revise", method="POST", body="[1]", X_Cam_Token=token)[0] == 400

    if sys.platform != "win32":
        served.server.send_signal(signal.SIGINT)
        assert served.server.wait(30) == 0


def test_a_port_in_use_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = project.error("ui", "--no-open", "--port", port)
    assert error["code"] == "io"
    assert f"port {port}: it is in use" in error["message"]


def test_a_change_is_marked_at_its_own_lines(project):
    code = "# Rates.\ndef rate(a):\n    log()\n    # log()\n\n    if a:\n        step()\n%s    return 1\n"
    files = {"a.py": (code, "        log()\n"), "a.yaml": ("# Top\nkey:\n  - x\n\n  - y\n%s", "  - x\n")}
    project.write({path: text % "" for path, (text, _) in files.items()})
    with Cam(project.root) as cam:
        pinned = cam.add("A fact", "Why", about=["a.py/rate", "a.yaml/key"])["id"]
        project.write({path: text % added for path, (text, added) in files.items()})
        assert [each["changed_lines"] for each in cam.mem_show(pinned)["anchors"]] == [[8], [6]]
        shown = memories.memory(cam, {"id": pinned})["code"]
        assert [[each["first_line"] + at for at in each["marked"]] for each in shown] == [[8], [6]]
