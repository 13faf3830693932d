"""The page in headless Chromium, in the sandboxed frame of a real AstrBot's dashboard.

The tests share one host and one open page, and each goes on from what the last has left.
"""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support import page_data
from tools.browser import CHROMIUM, chromium, dashboard
from tools.real_host import PLUGIN, wait_for

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH, or AMBER_CHROMIUM")

API = f"/api/v1/plugins/extensions/{PLUGIN}"
MARKUP = '<img src=x onerror="document.title=1"><b>粗体</b>'
LIN, HIKING, GAMES = 20001, 100, 200
PHONE = {"color_scheme": "dark", "viewport": {"width": 390, "height": 800}}
# An internal key, a flag, a prompt's mark, or a value that was never worded.
NOT_CHINESE = re.compile(r"[a-z]+_[a-z]+|--[a-z]|\[note|\[about|undefined|null|NaN|\[object")


@pytest.fixture(scope="module")
def host(shared):
    host = shared.reset()
    page_data.fill(host.database, int(time.time()), lived_in=True)
    host.settle()
    return host


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def opened(browser, host):
    with dashboard(browser, host) as view:
        yield view


@pytest.fixture
def view(opened):
    errors = []

    def note(error):
        errors.append(error.stack)

    opened.page.on("pageerror", note)
    yield opened
    opened.page.remove_listener("pageerror", note)
    opened.body.evaluate("() => document.querySelectorAll('dialog').forEach((one) => one.close())")
    assert not [error for error in errors if PLUGIN in error]


def next_prompt(host, text, group=HIKING):
    """What Amber adds to the next reply. AstrBot's own history is left out."""
    host.ask(LIN, text, group, name="阿林")
    host.settle()
    return str(host.model.last_reply_request.body["messages"][-1]["content"])


def every_tab(view):
    top, inner = view.frame.locator(".top [role=tab]"), view.frame.locator(".tabs [role=tab]")
    expect(top).to_have_count(9)
    for tab in top.all():
        tab.click()
        view.settle()
        yield
        if (first := view.frame.locator("button.name, button.person").first).count():
            first.click()
            view.settle()
            yield
        for part in inner.all()[1:]:
            part.click()
            view.settle()
            yield


def test_every_view_is_in_plain_chinese(view):
    assert "allow-same-origin" not in view.page.locator("iframe").get_attribute("sandbox")
    for _ in every_tab(view):
        assert view.frame.locator(".failure").all_inner_texts() == []
        text = re.sub(r"\{\w+\}", "", view.body.inner_text())  # a template's placeholders
        assert not NOT_CHINESE.search(text)


def test_every_view_fits_a_phone(browser, host):
    with dashboard(browser, host, "en-US", **PHONE) as view:
        for _ in every_tab(view):
            assert view.frame.locator(".failure").all_inner_texts() == []
            assert view.body.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_chats_switches_take_effect(host, view):
    view.open("聊天")
    games = view.item("深夜开黑")
    games.get_by_role("checkbox", name="记录").uncheck()
    expect(games).to_contain_text("没在记录")
    host.say(20005, "这句不该记下", GAMES)
    assert "这句不该记下" not in host.logged(GAMES)

    games.get_by_role("checkbox", name="主动发言").check()
    expect(games).to_contain_text("暂时不能主动发言：这个聊天没有在记录")
    games.get_by_role("checkbox", name="主动发言").uncheck()
    view.settle()
    games.get_by_role("checkbox", name="记录").check()
    view.settle()
    games.get_by_role("checkbox", name="日报").check()
    expect(games).to_contain_text("22:00")

    assert "玉林" not in next_prompt(host, "桃子住在哪里？", GAMES)
    view.press("共享…", games)
    view.pick(view.dialog.get_by_role("group", name="记忆").get_by_role("button"), "爬山")
    view.confirm()
    expect(games).to_contain_text("与 1 个群共享")
    assert "玉林" in next_prompt(host, "桃子家在哪里？", GAMES)


def test_a_chat_shows_its_report_and_a_reload_keeps_the_place(view):
    view.open("聊天")
    view.press("周末爬山小分队")
    view.page.reload()
    view.load()
    for shown in ("三层穿法", "带年糕去打疫苗", "https://example.com/route"):
        expect(view.body).to_contain_text(shown)
    view.press("添加记忆")
    expect(view.dialog.get_by_label("聊天")).to_have_text("周末爬山小分队")


def test_what_is_edited_of_a_person_is_in_the_next_prompt(host, view):
    view.open("人物")
    view.item("阿林").click()
    view.settle()
    view.pick(view.frame.get_by_label("聊天"), "爬山")
    view.press("修改", view.frame.locator(".card", has_text="机器人的印象"))
    view.fill("印象", "总是忘带头灯")
    view.confirm()
    view.press("修改", view.item("所在地"))
    view.fill("内容", "昆明")
    view.confirm()
    view.press("添加心愿")
    view.fill("内容", "别用表情")
    view.confirm()
    view.press("外号")
    view.fill("外号", "木木")
    view.confirm()

    prompt = next_prompt(host, "你好")
    assert all(told in prompt for told in ("总是忘带头灯", "昆明", "别用表情"))
    expect(view.body).not_to_contain_text("没带上")
    host.ask(20002, "木木对什么过敏", name="小波")
    assert "总是忘带头灯" in host.model.last_reply_request.text


def test_a_wrong_line_is_put_right_from_a_real_reply(host, view):
    assert "三次" in next_prompt(host, "老周去过几次四姑娘山？")
    view.open("为什么", "最近的回复")
    view.press("为什么", view.item("老周去过几次"))
    view.press("更正", view.item("老周去过三次四姑娘山"))
    view.fill("内容", "老周去过五次四姑娘山")
    view.confirm()
    prompt = next_prompt(host, "老周爬过几回四姑娘山？")
    assert "五次" in prompt and "三次" not in prompt

    view.open("为什么")
    view.pick(view.frame.get_by_label("聊天"), "爬山")
    view.pick(view.frame.get_by_label("提问的人"), "20001")
    for question, verdict in [
        ("老周去过四姑娘山吗？", view.item("去过三次四姑娘山").filter(has_text="已更正")),
        ("我在准备跳槽吗？", view.item("跳槽面试").filter(has_text="在别的聊天里")),
        ("谁会弹古筝？", view.frame.get_by_text("没人说过")),
    ]:
        view.frame.get_by_label("问题").fill(question)
        view.press("试一试")
        expect(verdict).to_be_visible()


def test_forgetting_takes_one_row_on_a_double_click_and_is_undone(host, view):
    view.open("记忆")
    view.item("前端工程师").get_by_role("button", name="忘掉").dblclick(delay=400)
    expect(view.toast).to_contain_text("已忘掉 1 条记忆")
    assert host.sql("SELECT id FROM memory WHERE archived_at") == [(3,)]
    assert "前端" not in next_prompt(host, "小波是做什么工作的？")
    view.press("撤销")
    expect(view.item("前端工程师")).to_be_visible()
    assert "前端" in next_prompt(host, "小波是做什么工作的？")

    view.press("出处", view.item("三岁的猫"))
    expect(view.dialog).to_contain_text("我家猫叫年糕")
    view.press("永久删除…", view.dialog)
    expect(view.dialog).to_contain_text("1 条记忆、1 条关系")
    view.confirm("永久删除")
    assert "三岁" not in next_prompt(host, "桃子的猫几岁了？")


def test_messages_are_paged_and_searched_and_stay_text(host, view):
    host.say(20009, MARKUP, name="<i>斜体</i>")
    host.settle()
    view.open("记忆", "聊天记录")
    expect(view.item(MARKUP)).to_contain_text("<i>斜体</i>")
    expect(view.frame.locator(".item :is(img, b, i)")).to_have_count(0)
    view.press("下一页")
    expect(view.item(MARKUP)).to_have_count(0)
    view.frame.get_by_label("搜索").fill("粗体")
    expect(view.frame.locator(".item")).to_have_count(1)
    expect(view.item(MARKUP)).to_be_visible()


def test_the_graph_moves_and_its_links_are_edited(host, view):
    view.open("图谱")
    scene, box = view.frame.locator(".scene"), view.frame.locator(".network").bounding_box()
    seen = {scene.get_attribute("transform")}
    view.page.mouse.move(box["x"] + 10, box["y"] + 10)
    view.page.mouse.down()
    view.page.mouse.move(box["x"] + 60, box["y"] + 40, steps=3)
    view.page.mouse.up()
    seen.add(scene.get_attribute("transform"))
    view.press("缩小")
    assert len(seen | {scene.get_attribute("transform")}) == 3

    view.press("添加关系")
    view.pick(view.dialog.get_by_label("谁或什么"), "老周")
    view.fill("关系", "开")
    view.pick(view.dialog.get_by_label("指向"), "吉普车")
    view.confirm()
    assert "吉普车" in next_prompt(host, "老周开什么车？")
    view.frame.get_by_role("button", name="老周 开 吉普车").locator("text").click()
    view.press("更正", view.dialog)
    view.pick(view.dialog.get_by_label("指向"), "皮卡车")
    view.confirm()
    prompt = next_prompt(host, "老周开什么车？")
    assert "皮卡车" in prompt and "吉普车" not in prompt
    view.press("出处", view.item("皮卡车"))
    view.press("移除", view.dialog)
    view.confirm()
    assert "皮卡车" not in next_prompt(host, "老周开什么车？")


def test_jargon_is_added_and_reviewed_and_a_template_is_saved(host, view):
    view.open("表达")
    view.press("添加黑话")
    view.pick(view.dialog.get_by_label("聊天"), "爬山")
    view.fill("黑话", "下撤")
    view.fill("意思", "提前下班")
    view.confirm()
    assert "提前下班" in next_prompt(host, "今天可以下撤吗")
    for phrase in ("下撤", "拉练"):
        view.item(phrase).get_by_role("checkbox").check()
    view.press("拒绝")
    expect(view.item("已拒绝")).to_have_count(2)
    assert "提前下班" not in next_prompt(host, "明天可以下撤吗")

    view.open("表达", "预设与模板")
    view.frame.get_by_label("注入回复").fill("照着大家的口气说：")
    view.press("保存", view.frame.locator(".card", has_text="注入回复"))
    expect(view.body).to_contain_text("已修改")


def test_settings_are_refused_beside_their_fields_or_take_effect(host, view):
    def enter(label, text):
        view.frame.get_by_label(label, exact=True).fill(text)
        view.page.keyboard.press("Tab")

    view.open("设置")
    expect(view.frame.locator(".setting")).to_have_count(10)
    cap = "每天最多花多少 token"
    for typed in ("10万", "0.5"):
        enter(cap, typed)
        expect(view.item(cap).locator(".failure")).to_contain_text(f"“{cap}”不能是“{typed}”")
    enter(cap, "123456")
    expect(view.frame.locator(".failure")).to_have_count(0)
    assert "123456" in (host.data / "config" / f"{PLUGIN}_config.json").read_text("utf-8-sig")

    enter("聊天记录保留多少天", "3")
    expect(view.dialog).to_contain_text(re.compile(r"[\d,]+ 条消息会在一小时内永久删除"))
    view.confirm("取消")
    expect(view.frame.get_by_label("聊天记录保留多少天")).to_have_value("0")

    view.pick(view.item("不在这些聊天里启用").get_by_role("button", name="添加"), "电影")
    expect(view.item("不在这些聊天里启用").get_by_role("button", name="移除")).to_be_visible()
    expect(view.toast).to_have_text("已保存")
    host.say(20005, "这句也不该记下", 500)
    assert "这句也不该记下" not in host.logged(500)

    view.frame.get_by_label("搜索").fill("人物信息")
    enter("人物信息最多占多少 token", "0")
    expect(view.item("人物信息").get_by_role("button", name="恢复默认")).to_be_visible()
    assert "总是忘带头灯" not in next_prompt(host, "你好")


def test_an_upload_is_imported_and_a_backup_undoes_it(host, view, tmp_path):
    view.open("数据", "导出")
    with view.page.expect_download() as download:
        view.press("导出")
    assert "阿林对花生过敏" in download.value.path().read_text("utf-8")

    view.open("数据", "导入")
    history = tmp_path / "旧 记录.csv"
    history.write_text("time,speaker,text\n2026-01-05 20:01,阿林,帐篷放在储物间\n", "gb18030")
    view.frame.locator("[type=file]").set_input_files(history)
    expect(view.dialog.locator(".failure")).to_contain_text("导入到哪个群")
    assert not NOT_CHINESE.search(view.dialog.inner_text())
    view.pick(view.dialog.get_by_label("导入到哪个群"), "爬山")
    view.confirm("开始导入")
    expect(view.body).to_contain_text("新增 1 条")
    assert "储物间" in next_prompt(host, "帐篷放在哪里？")

    view.open("数据")
    view.press("恢复", view.item("导入前"))
    view.confirm("恢复")
    host.settle()
    assert "储物间" not in next_prompt(host, "帐篷放在哪里？")
    view.press("删除", view.item("导入前"))
    view.confirm("永久删除")
    expect(view.item("导入前")).to_have_count(0)


def test_a_chat_is_cleared_after_its_counts_are_shown(host, view):
    view.open("聊天")
    view.press("周五电影夜")
    view.frame.get_by_role("tab", name="管理").click()
    view.press("清空…")
    view.dialog.get_by_label("删除什么").select_option("全部数据")
    view.press("下一步", view.dialog)
    expect(view.dialog).to_contain_text(f"{len(host.logged(500))} 条消息")
    view.confirm("永久删除")
    assert host.logged(500) == []


def test_the_page_opens_when_the_file_cannot_and_restores_a_backup(host, view):
    view.open("数据")
    view.press("立即备份")
    host.post("/api/plugin/off", name=PLUGIN)
    host.sql("PRAGMA user_version = 99")
    host.post("/api/plugin/on", name=PLUGIN)
    assert host.ask(LIN, "在吗") == "好的"

    view.page.reload()
    view.load()
    expect(view.frame.locator(".notice")).to_contain_text("来自更新版本的琥珀")
    view.press("恢复", view.item("手动"))
    view.confirm("恢复")
    expect(view.body).not_to_contain_text("来自更新版本的琥珀")
    wait_for(lambda: not host.sql("SELECT 1 FROM dirty"))
    assert "玉林" in next_prompt(host, "桃子住在哪里？")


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

    backup = host.post(f"{API}/call/en", name="backup", arguments={})["result"]
    with host.client() as logged_out:
        assert statuses(logged_out) == {401}
    host.post("/api/plugin/off", name=PLUGIN)
    assert statuses(host.dashboard) == {503}
    view.open("记忆")
    expect(view.frame.locator(".failure")).to_have_text("琥珀已停用。")
    host.post("/api/plugin/on", name=PLUGIN)
    assert statuses(host.dashboard) == {200}

    view.page.route("**/call/zh", lambda route: route.abort())
    view.press("重试")
    expect(view.frame.locator(".failure")).to_contain_text("连不上 AstrBot")
    view.page.unroute("**/call/zh")
    view.press("重试")
    expect(view.frame.locator(".failure")).to_have_count(0)


def test_a_first_visit_offers_a_model_and_an_import_and_learns_on_request(shared, view):
    host = shared.reset()
    view.open("概览")
    view.pick(view.frame.get_by_role("button", name="选择模型"), "")
    expect(view.frame.locator(".step.done")).to_have_count(1)
    expect(view.item("导入以前的聊天")).to_contain_text("QQ 群的历史消息")

    host.say(LIN, "我下个月要搬去大理", name="阿林")
    host.settle()
    view.open("概览")
    view.press("立即学习")
    expect(view.frame.locator("dl > div", has_text="等着学的消息").locator("dd")).to_have_text("0")
