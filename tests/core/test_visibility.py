"""No read path shows a chat what it may not see, over random chats, people and settings."""

import os
import random
import re
from dataclasses import dataclass

import pytest

from modules import commands, tools
from modules.core.ports import Persona
from tests.support import world
from tools.fake_chat import ADMIN

pytestmark = pytest.mark.slow

PEOPLE = ["ann", "ben", "cat", ADMIN]
GROUPS = ["g1", "g2", "g3", "ann"]  # a group may have the same id as a user
PLATFORMS = ["qq", "tg"]
PERSONAS = ["knight", "tutor"]
POOLS = [[], [], ["*"], ["g1,g2"], ["g1，g2", "g2, g3"], ["qq:g1,tg:g1"], ["ann,ben,g1"]]
# Each row goes in as the chat's, about or by the person, with the secret as its text.
LEARNED = {
    "memory": "memory (chat_id, persona, subject_id, text) VALUES (?1, ?2, ?3, ?4)",
    "node": "node (chat_id, persona, label, name, text) VALUES (?1, ?2, 'Item', 'sesame', ?4)",
    "profile": "profile (chat_id, persona, person_id, field, value) VALUES (?1, ?2, ?3, 'interests', ?4)",
    "impression": "impression (chat_id, persona, person_id, text) VALUES (?1, ?2, ?3, ?4)",
    "expression": "expression (chat_id, persona, situation, style, review) VALUES (?1, ?2, 'sesame', ?4, 'approved')",
    "jargon": "jargon (chat_id, persona, term, meaning, review) VALUES (?1, ?2, 'sesame', ?4, 'approved')",
}
AREAS = {"profile": "profiles", "impression": "profiles", "expression": "style", "jargon": "style"}

# Every other command and tool is tried, a new one included.
WRITING_COMMANDS = {
    *("mem add", "mem edit", "mem forget", "mem restore", "mem share", "mem optout"),
    *("mem alias", "mem unalias"),
}
WRITING_TOOLS = ("save_", "correct_", "forget_", "set_")
LIVES = int(os.environ.get("AMBER_LIVES", "2"))
STEPS = 30


@dataclass(frozen=True)
class Place:
    platform: str
    group: str
    user: str
    persona: str

    @property
    def fields(self):
        return {"platform": self.platform, "group": self.group, "persona": self.persona}

    @property
    def session(self):
        return f"{self.platform}:{'Group' if self.group else 'Friend'}Message:{self.group or self.user}"


def somewhere(rng):
    group = rng.choice([*GROUPS, "", ""])
    return Place(rng.choice(PLATFORMS), group, rng.choice(PEOPLE), rng.choice(PERSONAS))


def may_see(here, kind, origin, sharing):
    """The rule in docs/privacy.md, written out a second time."""
    if sharing["isolate_personas"] and here.persona != origin.persona:
        return False
    if here.session == origin.session:
        return True
    if not origin.group:
        return False
    if not here.group:
        personal = kind not in ("node", "expression", "jargon")
        return personal and (here.platform, here.user) == (origin.platform, origin.user)
    pools = [set(re.split("[,，] ?", pool)) for pool in sharing[AREAS.get(kind, "memory")]]
    return any(
        all(pool & {"*", p.group, f"{p.platform}:{p.group}"} for p in (here, origin))
        for pool in pools
    )


async def plant(chat, rng):
    """Secrets of every kind, each with where it came from."""
    secrets = {}

    def secret(kind, place):
        secrets[word := f"secret{'abcdefghij'[len(secrets) % 10]}{len(secrets):03}"] = kind, place
        return f"sesame {word}"

    for place in [somewhere(rng) for _ in range(30)]:
        chat.say(place.user, secret("message", place), **place.fields)
        await chat.app.catch_up()
        (chat_id, person_id), *_ = chat.sql(
            "SELECT chat_id, person_id FROM message ORDER BY id DESC"
        )
        for kind in rng.sample(list(LEARNED), 2):
            chat.sql(
                f"INSERT OR IGNORE INTO {LEARNED[kind]}",
                chat_id,
                place.persona,
                person_id,
                secret(kind, place),
            )
    return secrets


async def everything_shown(chat, here, rng):
    chat.host.current_persona = Persona(here.persona, "You know: {Impression}")
    other = rng.choice(PEOPLE)
    fields = here.fields | {"mentions": (other,)}
    for text in (
        "what about sesame?",
        f"what did {other} say about sesame?",
        "今天聊了什么？",
        "那她呢",
    ):
        given = await chat.ask(here.user, text, **fields)
        yield text, given.block + given.system_prompt
    message = chat.say(here.user, "look it up", **fields)
    for tool in tools.ALL:
        if tool.name.startswith(("search", "get")):
            arguments = {
                "query": "sesame",
                "text": "sesame",
                "top_k": 20,
                "with_graph_context": True,
            }
            for target in (
                {},
                {"target_id": other},
                {"target_type": "group", "target_id": rng.choice(GROUPS)},
            ):
                yield tool.name, await chat.tool(message, tool.name, **arguments, **target)
    if here.group or here.user != ADMIN:  # an admin's commands in private reach everything
        for command in commands.ALL:
            if command.name not in WRITING_COMMANDS:
                for words in ("", "sesame", str(rng.randint(1, 20)), other, "--all"):
                    chat.clock.advance(minutes=1)  # some are answered once a minute
                    yield (
                        command.name,
                        await chat.command(here.user, f"/{command.name} {words}", **fields),
                    )


@pytest.mark.parametrize("seed", range(12))
async def test_no_read_path_breaks_visibility(chat, seed):
    rng = random.Random(seed)
    sharing = {area: rng.choice(POOLS) for area in ("memory", "profiles", "style")}
    sharing["isolate_personas"] = rng.random() < 0.4
    await chat.restart(sharing=sharing, recall={"embedding_provider": rng.choice(["", "embed"])})
    secrets = await plant(chat, rng)
    await chat.settle(minutes=1)

    seen = set()
    for here in [somewhere(rng) for _ in range(3)] + [
        place for _, place in rng.sample(list(secrets.values()), 3)
    ]:
        async for path, shown in everything_shown(chat, here, rng):
            for word in re.findall(r"secret\w\d{3}", shown):
                assert may_see(here, *secrets[word], sharing), (path, here, secrets[word], sharing)
                seen.add(word)
    assert len(seen) >= 3

    await chat.settle(days=2)
    places = {place.session: place for _, place in secrets.values()}
    for call in chat.host.calls:
        if here := places.get(call.session):
            for word in re.findall(r"secret\w\d{3}", call.system + call.prompt):
                assert may_see(here, *secrets[word], sharing | {"isolate_personas": False}), call


class Onlooker:
    """Tries the ways of reading, and holds whatever any of them shows against the world's model."""

    def __init__(self, life):
        self.life, self.chat, self.rng = life, life.chat, life.rng
        self.tools = [tool for tool in tools.ALL if not tool.name.startswith(WRITING_TOOLS)]
        self.commands = [one for one in commands.ALL if one.name not in WRITING_COMMANDS]
        self.story = []

    def check(self, path, shown, here, **reach):
        for word in world.WORD.findall(shown):
            thing = self.life.things.get(word) or self.life.things[f"zq{word[2:]}"]
            allowed = self.life.may_show(thing, here, **reach)
            assert allowed, f"{path} in {here} shows {thing}\n{shown}\nafter {self.story}"

    async def look(self, here, tag, *, thoroughly=False):
        chat, rng, fields = self.chat, self.rng, self.life.fields(here)
        other = self.life.names[rng.choice(world.MEMBERS)]
        questions = [f"what about {tag}?", f"what does {other} like?", "今天聊了什么", "我是谁"]
        for question in questions if thoroughly else [questions[0], rng.choice(questions[1:])]:
            given = await chat.ask(here.user, question, **fields)
            self.check(question, given.block + given.system_prompt, here)
        message = chat.message(here.user, "look it up", **fields)
        for tool in self.tools:
            asked = {"query": tag, "text": tag, "top_k": 20, "with_graph_context": True}
            arguments = rng.choice([asked, asked | {"query": "sesame"}, {"span": "30d"}])
            shown = await chat.tool(message, tool.name, **arguments, target_id=other)
            self.check(tool.name, shown, here)
        for command in self.commands if thoroughly else rng.sample(self.commands, 8):
            user = ADMIN if command.admin else here.user
            text = f"/{command.name} {rng.choice(['', '', tag, 'sesame', other, '30d'])}"
            shown = await self.life.command(world.Place(here.group, user), text)
            self.check(text, shown, here, everything=user == ADMIN and not here.group)

    def look_behind(self):
        """At what went to models and providers, or was posted, since the last look."""
        host = self.chat.host
        sent = [(call.session, call.system + call.prompt) for call in host.calls] + host.sent
        for session, text in sent:
            _, kind, chat = session.split(":") if session else ("", "", "")
            here = world.Place(chat, "") if kind.startswith("Group") else world.Place("", chat)
            self.check("a background call", text, here if session else None)
        for texts in host.embedded:
            self.check("an embedding call", "\n".join(texts), None)
        for record in (host.calls, host.sent, host.embedded):
            record.clear()

    async def find(self, thing):
        if self.life.must_find(thing):
            message = self.chat.message(thing.place.user, "?", **self.life.fields(thing.place))
            shown = await self.chat.tool(message, "search_memory", query=thing.word, top_k=20)
            assert thing.word in shown, f"{thing} is lost\n{shown}\nafter {self.story}"


@pytest.mark.parametrize("seed", range(LIVES))
async def test_over_a_random_life_nothing_forbidden_is_shown_and_nothing_else_is_lost(chat, seed):
    rng = random.Random(seed)
    await chat.restart(recall={"embedding_provider": "embed" if seed % 2 else ""})
    chat.host.current_persona = Persona("default", "You know: {Impression}")
    await chat.command(ADMIN, "/iris_reply enable")
    life = world.World(chat, rng)
    onlooker = Onlooker(life)
    for _ in range(6):
        await life.ask()
        await life.talk()
    await life.wait()
    onlooker.look_behind()
    assert sum(thing.kind == "memory" for thing in life.things.values()) == 12

    for _ in range(STEPS):
        action, touched = await life.step()
        onlooker.story.append((action, [thing.word for thing in touched]))
        things = list(life.things.values())
        focus = rng.choice(touched or things)
        home = [] if focus.place.chat in life.excluded else [focus.place] * 2
        await onlooker.look(rng.choice([*home, life.somewhere()]), focus.tag)
        for thing in touched + rng.sample(things, 3):
            await onlooker.find(thing)
        onlooker.look_behind()
        life.note_lessons()

    await life.wait()
    for here in (life.somewhere(), life.somewhere()):
        await onlooker.look(here, rng.choice(things).tag, thoroughly=True)
    for thing in life.things.values():
        await onlooker.find(thing)
    onlooker.look_behind()


async def test_a_members_own_group_lines_follow_them_into_private_and_nothing_comes_back(chat):
    chat.say("lin", "我下个月搬去苏州")
    chat.say("bo", "我下个月搬去拉萨")
    await chat.ask("lin", "我在偷偷面试星海公司", group="")

    private = await chat.ask("lin", "下个月搬去哪？", group="")
    assert "苏州" in private.recalled and "拉萨" not in private.block
    assert "苏州" not in (await chat.ask("cai", "下个月搬去哪？", group="")).block
    await chat.restart(sharing={"memory": ["*"], "profiles": ["*"], "style": ["*"]})
    assert "星海" not in (await chat.ask("lin", "我在面试哪家公司？")).block
    assert "苏州" in (await chat.ask("cai", "谁下个月搬去苏州？", group="g2")).recalled


async def test_an_admin_reaches_everything_by_command_in_private_only(chat):
    chat.say("lin", "我在偷偷面试星海公司", group="")

    assert "星海" in await chat.command(ADMIN, "/mem search 面试", group="")
    assert "星海" not in await chat.command(ADMIN, "/mem search 面试")
    assert "星海" not in (await chat.ask(ADMIN, "谁在面试公司？", group="")).block
