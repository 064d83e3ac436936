import json
import subprocess
import time
from types import SimpleNamespace

import pytest

from cam import Cam
from tests.support import CAM, CHROMIUM, chromium

HOSTILE = """<script>document.title = "taken"</script><img src="/leak">

![picture](http://127.0.0.1:9/leak.png) [link](javascript:document.title='taken') **bold**"""


@pytest.fixture
def served(project):
    """A running `cam ui`, over a project with a drifted, a faded and a hostile memory."""
    project.write(
        {
            "shop/tax.py": "def rate():\n    return 20  # <b>percent</b>\n",
            "shop/cart.py": "from shop.tax import rate\n\ndef total():\n    return rate()\n",
        }
    )
    with Cam(project.root, clock=lambda: time.time() - 40 * 86400) as long_ago:
        faded = long_ago.add("Deploys go out on Tuesday", "The release train leaves at noon.")["id"]
    with Cam(project.root) as cam:
        drifted = cam.add("The levy is twenty percent", "Set by the finance team.", about="shop/tax.py/rate")["id"]
        hostile = cam.add("<i>Markup</i> in a summary", HOSTILE, parent=drifted)["id"]
        project.write({"shop/tax.py": "def rate():\n    return 21  # <b>percent</b>\n"})
        command = [*CAM, "ui", "--no-open", "--json"]
        with subprocess.Popen(command, cwd=project.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as server:
            try:
                url = json.loads(server.stdout.readline())["url"]
                yield SimpleNamespace(url=url, server=server, cam=cam, faded=faded, drifted=drifted, hostile=hostile)
            finally:
                server.kill()


@pytest.fixture
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH, so the page cannot be shown")
    with chromium() as browser:
        yield browser
