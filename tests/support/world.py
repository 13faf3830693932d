"""A random life of several chats, beside a model of which words may be shown, and which must be.

Every line, answer and memory has a word of its own, like zqbcdf. Beside it stands a tag, which is
no secret, so that the word can be asked for without being said again.
"""

import itertools
import re
from dataclasses import dataclass, field

from tools.fake_chat import ADMIN

MEMBERS = ["ann", "ben", "cat"]
GROUPS = ["g1", "g2", "g3"]
POOLS = [[], ["*"], ["g1,g2"], ["g1,g2", "g2,g3"]]
WORD = re.compile(r"z[qm][b-x]{4}")
_LINE = re.compile(r"(?m)^(\d+) (u\d+)[^:\n]*: (?:(\w+) has )?sesame (tg\w+) (zq\w+)$")


@dataclass(frozen=True)
class Place:
    group: str
    user: str

    @property
    def chat(self):
        return self.group or self.user


@dataclass(eq=False)
class Thing:
    """A member's line, an answer of the bot's, or a memory."""

    word: str
    tag: str
    place: Place  # where it was said, and by or to whom
    kind: str  # line, answer or memory
    source: "Thing | None" = field(
        default=None, repr=False
    )  # the line that it answers, or was learned from
    about: str = ""
    follows: bool = True  # into its author's private chat
    message: object = field(default=None, repr=False)
    held_by: set = field(default_factory=set)  # requests to forget
    is_gone: bool = False  # wrong, retracted or erased
    is_retracted: bool = False
    is_unsure: bool = False  # retracted, but quoted by a request to forget that has been undone

    @property
    def is_hidden(self):
        return self.is_gone or bool(self.held_by)


class World:
    def __init__(self, chat, rng):
        self.chat, self.rng = chat, rng
        self.things = {}
        self.requests = {}  # who may undo each, and where
        self.pools, self.excluded = [], []
        self.names = {user: f"{user.title()}ika" for user in [*MEMBERS, ADMIN]}
        self._suffixes = map("".join, itertools.product("bcdfghjkmnpqrtvwx", repeat=4))
        chat.host.model = self._learn

    # The rules of docs/privacy.md, written out a second time

    def may_show(self, thing, here, *, everything=False):
        """With no place, to a provider that serves every chat."""
        origin = thing.place
        if origin.chat in self.excluded or (thing.is_hidden and not thing.is_unsure):
            return False
        if everything or here is None or here.chat == origin.chat:
            return True
        if not origin.group:
            return False
        if not here.group:
            return thing.follows and here.user == origin.user
        pools = [set(pool.split(",")) for pool in self.pools]
        return any("*" in pool or {here.group, origin.group} <= pool for pool in pools)

    def must_find(self, thing):
        return not thing.is_unsure and self.may_show(thing, thing.place)

    # What happens. Each returns the things that it touched.

    async def step(self):
        actions = {
            self.talk: 8, self.ask: 3, self.claim: 2, self.wait: 4, self.rename: 1, self.pool: 1,
            self.exclude: 1, self.retract: 1, self.erase: 0.5, self.correct: 3, self.restore: 2,
            self.forget_last: 1, self.forget_words: 2, self.forget_memory: 2, self.meddle: 1,
        }  # fmt: skip
        (action,) = self.rng.choices(list(actions), list(actions.values()))
        touched = await action() or []
        await self.chat.app.catch_up()
        return action.__name__, touched

    async def talk(self, place=None, about="", **fields):
        place = place or self.somewhere()
        line = self._add("line", place, about=about)
        opening = f"{self.names[about]} has " if about else ""
        line.message = self.say(place, f"{opening}sesame {line.tag} {line.word}", **fields)
        return [line]

    async def ask(self, place=None):
        (line,) = await self.talk(place, to_bot=True)
        answer = self._add("answer", line.place, source=line, follows=False)
        self.chat.app.finish(line.message, f"{line.word}, I see: {answer.tag} {answer.word}")
        return [line, answer]

    async def claim(self):
        author, about = self.rng.sample(MEMBERS, 2)
        group = self.rng.choice(self._served_groups())
        self.say(Place(group, about), "hello")
        return await self.talk(Place(group, author), about)

    async def wait(self):
        await self.chat.settle()
        await self.chat.settle(days=1)
        self.note_lessons()

    def note_lessons(self):
        """What has been learned must be found from now on."""
        for (text,) in self.chat.sql("SELECT text FROM memory WHERE kind = 'fact'"):
            for word in re.findall(r"zm\w+", text):
                if word not in self.things:
                    self._note_lesson(word)

    async def rename(self):
        user = self.rng.choice(MEMBERS)
        self.names[user] = f"{user.title()}{next(self._suffixes)}"
        self.say(self.somewhere(user), "new name")

    async def pool(self):
        self.pools = self.rng.choice(POOLS)
        await self.chat.restart(sharing={"memory": self.pools, "profiles": self.pools})

    async def exclude(self):
        self.excluded = [] if self.excluded else [self.rng.choice(GROUPS)]
        await self.chat.restart(general={"excluded_chats": self.excluded})

    async def retract(self):
        if not (line := self._pick("line", hidden=self.rng.random() < 0.2)):
            return None
        self.chat.app.retract(line.message)
        line.is_retracted = True
        for thing in self._family(line):
            thing.is_gone = True
        return self._family(line)

    async def erase(self):
        user = self.rng.choice(MEMBERS)
        await self.command(Place("", user), "/mem erase --yes")
        await self.chat.settle()
        theirs = [
            thing
            for thing in self.things.values()
            if thing.place.user == user or (thing.kind == "memory" and thing.about == user)
        ]
        for thing in theirs:
            thing.is_gone, thing.is_unsure = True, False
        return theirs

    async def correct(self):
        if not (old := self._pick("memory")):
            return None
        way = self.rng.choice(["tool", "command", "page"])
        follows = way != "page" and not old.about
        new = self._add("memory", old.place, about=old.about, follows=follows)
        number, text = self._id(old), f"likes {new.tag} {new.word}"
        if way == "page":
            await self.chat.app.page.call("memory/correct", memory_id=number, text=text)
        elif way == "command" and not old.follows:
            await self.command(Place("", ADMIN), f"/mem edit {number} {text}")
            new.follows = False
        elif way == "command":
            await self.command(old.place, f"/mem edit {number} {text}")
        elif old.follows:
            arguments = {"memory_id": number, "correction": text}
            await self.tool(old.place, f"wrong, not {old.word}", "correct_memory", **arguments)
        else:
            del self.things[new.word]
            return None
        if not new.follows:  # an admin's word: whose erasure takes it depends on its subject alone
            new.place, new.about = self._admins_place(old), old.about or old.place.user
        family = self._family(old.source or old)
        for thing in family:
            thing.is_gone = True
        return [new, *family]

    async def forget_last(self):
        line, answer = await self.ask()
        said = await self.tool(line.place, "forget that", "forget_memory", echo=line.word)
        return self._hold(said, line.place, [line, answer])

    async def forget_words(self):
        if not (line := self._pick("line")):
            return None
        place = self.rng.choice([line.place, Place("", line.place.user)])
        if self.rng.random() < 0.5:
            said = await self.command(place, f"/mem forget {line.word}")
        else:
            said = await self.tool(place, f"forget {line.word}", "forget_memory", query=line.word)
        return self._hold(said, place, self._family(line))

    async def forget_memory(self):
        if not (memory := self._pick("memory")):
            return None
        number, taken = self._id(memory), self._family(memory.source or memory)
        place = self.rng.choice([memory.place, Place("", ADMIN)])
        if memory.source and memory.about and self.rng.random() < 0.5:
            place, taken = (
                Place(memory.place.group, memory.about),
                [memory],
            )  # the line is another's
        if place == Place("", ADMIN):
            done = await self.chat.app.page.call("memory/archive", memory_id=number)
            return self._hold(f"f{done['request']}", place, taken)
        return self._hold(await self.command(place, f"/mem forget {number}"), place, taken)

    async def restore(self):
        if not self.requests or self.excluded:
            return None
        request = self.rng.choice(sorted(self.requests))
        held = [thing for thing in self.things.values() if request in thing.held_by]
        if any(thing.is_gone for thing in held):  # its asker may have been erased
            self.requests[request] = Place("", ADMIN)
        await self.command(self.requests.pop(request), f"/mem restore {request}")
        for thing in held:
            thing.held_by.remove(request)
            thing.is_unsure = thing.is_retracted
        return held

    async def meddle(self):
        """A member tries what only its author may."""
        thing = self._pick(self.rng.choice(["line", "memory"]))
        if not thing:
            return None
        others = [user for user in MEMBERS if user not in (thing.place.user, thing.about)]
        place = Place(thing.place.group, self.rng.choice(others))
        await self.command(place, f"/mem forget {thing.word}")
        if thing.kind == "memory":
            await self.command(place, f"/mem forget {self._id(thing)}")
            await self.command(place, f"/mem edit {self._id(thing)} likes nothing")
        for request, asker in self.requests.items():
            if asker.user != place.user:
                await self.command(place, f"/mem restore {request}")
        return [thing]

    # The chat

    def somewhere(self, user=None):
        return Place(
            self.rng.choice([*self._served_groups(), ""]), user or self.rng.choice(MEMBERS)
        )

    def fields(self, place):
        return {"group": place.group, "name": self.names[place.user]}

    def say(self, place, text, **fields):
        return self.chat.say(place.user, text, **self.fields(place), **fields)

    async def command(self, place, text):
        return await self.chat.command(place.user, text, **self.fields(place))

    async def tool(self, place, said, name, echo="", **arguments):
        """The bot's answer repeats the request, as a careless model's would."""
        message = self.say(place, said, to_bot=True)
        result = await self.chat.tool(message, name, **arguments)
        assert not WORD.search(result)
        self.chat.app.finish(message, f"done: {said} {echo}")
        return result

    def _learn(self, call):
        """A model that makes all that it can of every line."""
        lines = _LINE.findall(call.prompt)
        answer = {"facts": [], "profiles": [], "episodes": [], "impressions": []}
        for number, handle, name, tag, word in lines:
            named = name and re.search(rf"(?m)^(u\d+) .*\b{name}\b", call.prompt)
            item = {"about": named[1] if named else handle, "lines": [int(number)]}
            if named or not name:
                link = [item["about"], "likes", word, "Item"]
                answer["facts"].append(
                    item | {"text": f"likes {tag} {word} zm{word[2:]}", "link": link}
                )
            if not name:
                answer["profiles"].append(item | {"field": "interests", "value": word})
                answer["impressions"].append(
                    item | {"relationship": "friend", "text": f"fond of {word}"}
                )
        for pair in itertools.batched(lines, 2):
            text = "sesame talk of " + " and ".join(line[-1] for line in pair)
            answer["episodes"].append({"lines": ",".join(line[0] for line in pair), "text": text})
        return answer if lines else {}

    # Keeping the model

    def _add(self, kind, place, **more):
        suffix = next(self._suffixes)
        thing = self.things[f"zq{suffix}"] = Thing(
            f"zq{suffix}", f"tg{suffix}", place, kind, **more
        )
        return thing

    def _note_lesson(self, word):
        line = self.things[f"zq{word[2:]}"]
        assert not line.is_hidden, f"{word} was learned from a line that no model may see"
        self.things[word] = Thing(
            word, line.tag, line.place, "memory", line, line.about, follows=not line.about
        )

    def _pick(self, kind, *, hidden=False):
        choices = [
            thing
            for thing in self.things.values()
            if thing.kind == kind
            and thing.is_hidden == hidden
            and not thing.is_unsure
            and thing.place.chat not in self.excluded
        ]
        return self.rng.choice(choices) if choices else None

    def _id(self, memory):
        query = "SELECT max(id) FROM memory WHERE kind = 'fact' AND instr(text, ?)"
        return self.chat.sql(query, memory.word)[0][0]

    def _family(self, thing):
        return [thing, *(other for other in self.things.values() if other.source is thing)]

    def _hold(self, answer, place, things):
        request = re.search(r"\bf\d+", answer)
        assert request, answer
        self.requests[request[0]] = place
        for thing in things:
            # A memory belongs to the first request that took it.
            if not (thing.kind == "memory" and thing.held_by):
                thing.held_by.add(request[0])
        return things

    def _admins_place(self, memory):
        return Place(memory.place.group, ADMIN) if memory.place.group else memory.place

    def _served_groups(self):
        return [group for group in GROUPS if group not in self.excluded]
