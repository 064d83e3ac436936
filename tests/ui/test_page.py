"""The page in a real browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser, served):
    """Whatever a test does, the page reports no error and loads nothing from elsewhere."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(urlsplit(request.url)))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "Policy" in message.text and errors.append(message.text))
    page.goto(served.url)
    yield page
    assert not errors
    assert {request.netloc for request in requests} == {urlsplit(served.url).netloc}
    assert not [request for request in requests if "leak" in request.path]


def test_browsing_and_searching(page, served):
    page.locator("summary .quiet").click()
    page.get_by_role("link", name="<i>Markup</i> in a summary").click()
    expect(page.locator(".prose")).to_contain_text('<script>document.title = "taken"</script><img src="/leak">')
    expect(page.locator(".prose strong")).to_have_text("bold")
    assert page.locator("main script, main img, main i, main a[href^=javascript]").count() == 0
    expect(page).to_have_title("project · cam")

    page.get_by_role("link", name="Memories", exact=True).click()
    page.get_by_role("searchbox").fill("finance team levy")
    page.keyboard.press("Enter")
    expect(page.locator(".why").first).to_contain_text("#1 by words")
    expect(page.locator(".rows .title a").first).to_have_text("The levy is twenty percent")
    assert served.cam.mem_show(served.drifted)["recalls"] == 0

    page.get_by_role("link", name="Code", exact=True).click()
    for name in ("shop/", "tax.py", "rate function"):
        page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator(".graph .centre")).to_contain_text("rate")
    expect(page.locator(".listing")).to_contain_text("# <b>percent</b>")
    expect(page.locator("aside")).to_contain_text("The levy is twenty percent")
    page.locator(".graph a.certain").click()
    page.reload()
    expect(page.locator(".graph .centre")).to_contain_text("total")

    page.get_by_role("link", name="Status").click()
    expect(page.locator(".bars")).to_have_text("python2 files")
    page.goto(served.url + "#/memory?id=0123456789ab")
    expect(page.locator(".empty")).to_contain_text("0123456789ab")


def test_reviewing_by_keyboard(page, served):
    def press(key, title):
        """Press a key once the queue shows this memory."""
        expect(page.locator("main[aria-busy=false] .large a")).to_have_text(title)
        page.keyboard.press(key)

    page.goto(served.url + "#/review")
    expect(page.locator(".anchors")).to_contain_text("return 21")
    press("j", "The levy is twenty percent")
    press("k", "Deploys go out on Tuesday")
    press("c", "The levy is twenty percent")
    press("f", "Deploys go out on Tuesday")
    assert not served.cam.mem_show(served.drifted)["drifted"]
    expect(page.locator("main[aria-busy=false] .empty")).to_contain_text("Nothing to review")
    assert served.cam.mem_show(served.faded)["forgotten"]

    page.keyboard.press("u")
    press("r", "Deploys go out on Tuesday")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("It leaves at four.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".empty")).to_contain_text("Nothing to review")
    newest = served.cam.mem_log(served.faded)[-1]
    assert newest["body"] == "It leaves at four."
    page.goto(f"{served.url}#/memory?id={newest['id']}")
    expect(page.locator(".listing .inserted").last).to_have_text("+It leaves at four.")
