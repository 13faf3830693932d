import pytest

from tests.support import page_data


@pytest.fixture
async def call(chat):
    page_data.fill(chat.path, chat.clock.now())
    await chat.app.catch_up()
    return chat.app.page.call


@pytest.fixture
def ask(chat):
    """As 阿林 in the hiking group, long after anything else was said."""

    async def ask(text, group="100"):
        chat.chatter(60, group=group)
        return await chat.ask("20001", text, "好的", group=group, name="阿林")

    return ask
