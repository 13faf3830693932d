"""The page in headless Chromium, in the sandboxed frame of a real AstrBot's dashboard."""

import time

import pytest
from playwright.sync_api import expect

from tests.support import page_data
from tools.browser import CHROMIUM, dashboard
from tools.real_host import PLUGIN, wait_for

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH, or AMBER_CHROMIUM")
expect.set_options(timeout=30_000)

API = f"/api/v1/plugins/extensions/{PLUGIN}"
MARKUP = '<img src=x onerror="document.title=1"><b>粗体</b>'
LIN = 20001


@pytest.fixture(scope="module")
def host(shared):
    host = shared.reset()
    page_data.fill(host.database, int(time.time()))
    host.settle()
    return host


class View:
    def __init__(self, page):
        self.page, self.frame = page, page.frame_locator("iframe")
        self.dialog, self.body = self.frame.locator("dialog").last, self.frame.locator("body")

    def open(self, *tabs):
        for name in tabs:
            self.frame.get_by_role("tab", name=name, exact=True).click()
        self.settle()

    def settle(self):
        expect(self.frame.locator("[aria-busy=true]")).to_have_count(0)

    def row(self, text):
        return self.frame.locator("tbody tr", has_text=text)

    def press(self, name, within=None):
        (within or self.body).get_by_role("button", name=name, exact=True).click()

    def confirm(self, name="确定"):
        expect(self.dialog.get_by_role("button", name=name)).to_be_visible()
        before = self.frame.locator("dialog").count()
        self.press(name, self.dialog)
        expect(self.frame.locator("dialog")).to_have_count(before - 1)


@pytest.fixture
def view(host, request):
    errors = []
    with dashboard(host, **getattr(request, "param", {})) as page:
        page.on("pageerror", lambda error: errors.append(error.stack))
        yield View(page)
    assert not [error for error in errors if PLUGIN in error]


def next_prompt(host, text):
    host.ask(LIN, text, name="阿林")
    return [request for request in host.model.requests if request.is_reply][-1].text


PHONE = {"locale": "en-US", "color_scheme": "dark", "viewport": {"width": 390, "height": 800}}


@pytest.mark.parametrize("view", [{}, PHONE], indirect=True)
def test_every_view_draws_within_the_width_of_the_sandboxed_frame(view):
    assert "allow-same-origin" not in view.page.locator("iframe").get_attribute("sandbox")
    top, inner = view.frame.locator("nav.top button"), view.frame.locator("nav:not(.top) button")
    expect(top).to_have_count(8)
    for tab in top.all():
        tab.click()
        view.settle()
        for part in inner.all() or [tab]:
            part.click()
            view.settle()
            expect(view.frame.locator(".card").first).to_be_visible()
            assert view.frame.locator(".failure").all_inner_texts() == []
            assert view.body.evaluate("() => document.body.scrollWidth <= innerWidth")


def test_an_edited_memory_is_in_the_next_prompt_and_an_erased_one_is_not(host, view):
    view.open("记忆")
    view.press("编辑", view.row("年糕"))
    view.dialog.get_by_label("内容").fill("桃子的猫改名叫汤圆")
    view.confirm()
    assert "汤圆" in next_prompt(host, "桃子的猫叫什么？")

    view.press("删除", view.row("汤圆"))
    view.confirm("永久删除")
    assert host.sql("SELECT 1 FROM memory WHERE text LIKE '%汤圆%'") == []
    assert "汤圆" not in next_prompt(host, "桃子的猫叫什么？")


def test_an_edited_profile_and_impression_are_in_the_next_prompt(host, view):
    view.open("人物")
    view.press("编辑印象", view.row("做事靠谱"))
    view.dialog.get_by_label("印象").fill("总是忘带头灯")
    view.confirm()
    view.press("画像", view.row("总是忘带头灯"))
    view.press("编辑", view.row("所在地"))
    view.dialog.get_by_label("内容").fill("昆明")
    view.confirm()
    prompt = next_prompt(host, "你好")
    assert "总是忘带头灯" in prompt and "昆明" in prompt


def test_messages_are_paged_and_searched_and_stay_text(host, view):
    host.say(20009, MARKUP, name="<i>斜体</i>")
    wait_for(lambda: host.sql("SELECT 1 FROM entry WHERE person_id = 7"))
    view.open("记忆", "聊天记录")
    expect(view.row(MARKUP)).to_contain_text("<i>斜体</i>")
    expect(view.frame.locator("td img, td b, td i")).to_have_count(0)
    view.press("下一页")
    expect(view.row(MARKUP)).to_have_count(0)
    view.frame.get_by_label("搜索").fill("粗体")
    view.page.keyboard.press("Enter")
    expect(view.frame.locator("tbody tr")).to_have_count(1)
    expect(view.row(MARKUP)).to_be_visible()


def test_the_tester_and_the_graph_answer(view):
    view.open("记忆", "回忆测试")
    view.frame.get_by_label("问题").fill("老周去过哪座山？")
    view.press("试一试")
    expect(view.frame.locator("pre")).to_contain_text("三次四姑娘山")
    view.open("图谱")
    view.frame.locator("svg g", has_text="小波").locator("circle").click()
    expect(view.row("前端开发")).to_be_visible()


def test_bulk_review_switches_and_settings_are_saved(host, view):
    view.open("表达")
    for phrase in ("下次一定", "拉练"):
        view.row(phrase).get_by_role("checkbox").check()
    view.press("拒绝")
    expect(view.row("已拒绝")).to_have_count(2)
    assert host.sql("SELECT count(*) FROM browse_style WHERE review = 'rejected'") == [(2,)]

    view.open("主动发言")
    view.row("深夜开黑").get_by_role("checkbox").check()
    view.frame.locator(".toast", has_text="已保存").click()
    assert host.sql("SELECT enabled FROM proactive WHERE chat_id = 2") == [(1,)]

    view.open("设置")
    view.frame.locator("[type=number]").first.fill("123456")
    view.page.keyboard.press("Enter")
    expect(view.frame.locator(".toast")).to_have_text("已保存")
    assert "123456" in (host.data / "config" / f"{PLUGIN}_config.json").read_text("utf-8-sig")


def test_export_downloads_and_an_upload_is_imported(host, view, tmp_path):
    view.open("数据")
    with view.page.expect_download() as download:
        view.press("导出")
    assert "阿林对花生过敏" in download.value.path().read_text("utf-8")

    history = tmp_path / "旧 记录.csv"
    history.write_text("time,speaker,text\n2026-01-05 20:01,阿林,帐篷放在储物间\n", "gb18030")
    view.frame.locator("[type=file]").set_input_files(history)
    expect(view.dialog.locator(".failure")).to_be_visible()
    view.dialog.get_by_label("--group").fill("100")
    view.page.keyboard.press("Tab")
    view.dialog.get_by_label("编码").select_option("gb18030")
    view.confirm("开始导入")
    expect(view.body).to_contain_text("新增 1 条")
    assert "储物间" in next_prompt(host, "帐篷放在哪里？")


def test_upkeep_templates_and_erasure_are_carried_out(host, view):
    toast = view.frame.locator(".toast")
    host.sql("UPDATE message SET digest = 'held' WHERE id = 1")
    view.open("概览")
    view.press("整理积压…")
    expect(view.dialog).to_contain_text("次调用")
    view.confirm()

    view.open("表达", "预设与模板")
    view.frame.get_by_label("注入回复").fill("照着大家的口气说：")
    view.press("保存", view.frame.locator(".card", has_text="注入回复"))
    toast.filter(has_text="已保存").click()
    expect(view.body).to_contain_text("已修改")

    view.open("数据")
    view.press("检查数据库")
    expect(view.dialog.locator(".finding").first).to_be_visible()
    view.confirm("关闭")
    view.press("清空一个聊天…")
    view.dialog.get_by_label("聊天").select_option("深夜开黑")
    view.dialog.get_by_label("删除什么").select_option("全部数据")
    view.press("确定", view.dialog)
    expect(view.dialog).to_contain_text("无法恢复")
    view.confirm("永久删除")
    expect(toast).to_have_text("已删除")
    assert host.sql("SELECT DISTINCT chat_id FROM message") == [(page_data.HIKING,)]


def test_a_refused_change_shows_why_and_is_not_shown_as_made(host, view):
    view.open("设置")
    field = view.frame.locator("[type=number]").first
    before = field.input_value()
    field.fill("-5")
    view.page.keyboard.press("Enter")
    expect(view.frame.locator(".failure")).to_contain_text("不能是 -5")
    expect(field).to_have_value(before)

    view.open("记忆")
    view.press("编辑", view.row("前端工程师"))
    host.sql("DELETE FROM memory WHERE id = 3")
    view.press("确定", view.dialog)
    expect(view.dialog.locator(".failure")).to_contain_text("没有 #3")


def test_only_backups_and_exports_can_be_downloaded(host):
    for name in ("amber.db", "../amber.db", str(host.database), ""):
        assert host.dashboard.get(f"{API}/download/en", params={"name": name}).status_code == 400


def test_routes_refuse_when_logged_out_or_disabled(host, view):
    def statuses(client):
        return {
            client.post(f"{API}/call/en", json={"name": "context", "arguments": {}}).status_code,
            client.post(f"{API}/upload/en", files={"file": ("a.csv", b"a")}).status_code,
            client.get(f"{API}/download/en", params={"name": backup}).status_code,
        }

    made = host.dashboard.post(f"{API}/call/en", json={"name": "backup", "arguments": {}})
    backup = made.json()["data"]["result"]
    with host.client() as logged_out:
        assert statuses(logged_out) == {401}
    view.open("概览")
    host.dashboard.post("/api/plugin/off", json={"name": PLUGIN})
    assert statuses(host.dashboard) == {503}
    view.open("记忆")
    expect(view.frame.locator(".failure")).to_have_text("琥珀已停用。")
    host.dashboard.post("/api/plugin/on", json={"name": PLUGIN})
    assert statuses(host.dashboard) == {200}
