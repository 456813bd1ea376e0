"""The inspector, in Chromium."""

import os
from string import Formatter

import pytest
from helpers.fake_provider import PATHS, request_body
from helpers.histories import requests
from helpers.office_move import office_move

from turnfold.languages.en.inspector import WORDS as ENGLISH
from turnfold.languages.zh.inspector import WORDS as CHINESE

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if "TURNFOLD_TEST_CHROMIUM" not in os.environ:
        pytest.skip("needs Chromium: source .ci/services/chromium.sh")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=os.environ["TURNFOLD_TEST_CHROMIUM"])


@pytest.fixture
def visit(browser):
    """Open the inspector. Afterwards, it must have had no error and asked no other host for anything."""
    faults, pages = [], []

    def visit(client, **options):
        root = str(client.base_url)
        pages.append(page := browser.new_page(**{"viewport": {"width": 1560, "height": 980}, "locale": "en"} | options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(root) or faults.append(request.url))
        page.goto(root)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def test_a_session_through_the_proxy_is_shown_in_both_languages(start, visit, provider, tmp_path):
    client = start(budget=3000)
    headers = {"Authorization": "Bearer sk-a", "X-Turnfold-Session": "office-move", "X-Turnfold-User": "dana"}
    for messages in requests(office_move()):
        client.post(PATHS["chat"], json=request_body("chat", messages), headers=headers).raise_for_status()
    page = visit(client)
    expect(page.locator("#summary h1")).to_have_text("office-move")
    expect(page.locator("#history .message")).to_have_count(len(messages))
    expect(page.locator("#crease")).to_be_in_viewport()
    expect(page.locator("#charts polyline")).to_have_count(4)
    page.screenshot(path=tmp_path / "inspector.png")

    shown = page.locator("#view .memory p").all_text_contents()
    assert provider.received[-1].body["messages"][1]["content"].startswith("\n".join(shown))
    expect(page.locator("#history")).to_contain_text("415-867-2341")
    expect(page.locator("#view")).not_to_contain_text("415-867-2341")
    expect(page.locator("#topics details").first).to_be_visible()

    budget = page.locator(".fact", has=page.locator("del", has_text="9,000"))
    expect(budget).to_contain_text("7,500")
    budget.locator(".source").last.click()
    expect(page.locator(".sought")).to_contain_text("My budget is $9,000.")
    expect(page.locator(".sought")).to_be_in_viewport()

    page.click("#language")
    expect(page.locator("#view h2")).to_have_text("模型收到的内容")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_users_text_stays_text(client, visit, memory):
    markup = "<img src=x onerror=alert(1)> & #?/"
    session = memory.session(markup, user=markup)
    session.add({"role": "user", "content": f"Never say {markup}"})
    memory.session("plain").add({"role": "user", "content": "hello"})
    page = visit(client)
    expect(page.locator("#view")).to_contain_text(ENGLISH["no_view"])
    session.context(1000)
    page.fill("#filter", "<IMG")
    expect(page.locator("#sessions a")).to_have_count(1)
    page.click("#sessions a")
    expect(page.locator("#view")).to_contain_text(f"Never say {markup}")
    expect(page.locator("main img, #sessions img")).to_have_count(0)


def test_a_chinese_browser_signs_in_with_the_token_and_is_told_how_to_begin(start, visit):
    page = visit(start(token="s3cret"), locale="zh-CN", http_credentials={"username": "", "password": "s3cret"})
    expect(page.locator("main")).to_have_text(CHINESE["no_sessions"])


def test_both_languages_have_the_same_words_and_blanks():
    def blanks(words):
        return {key: {name for _, name, *_ in Formatter().parse(text) if name} for key, text in words.items()}

    assert blanks(ENGLISH) == blanks(CHINESE)
