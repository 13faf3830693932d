"""Two weeks of an invented hiking group and a games group, for the page's tests and screenshots."""

import random
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import apsw

DAY = 86400
HIKING, GAMES, PRIVATE = 1, 2, 3
LIN, BO = 1, 2  # on the platform, a person's id is 20000 more
NAMES = ["阿林", "小波", "桃子", "老周", "橘猫不胖", "Momo"]
TALK = """这周六天气不错，有人出门吗 我先去吃饭了 哈哈哈哈笑死 又要坐牢，我真的会谢 早上好各位 照片我传群相册了
腿到现在还是酸的 今晚八点上号 带够水，山上没有补给 这波属于是血赚 集合点还是地铁口吧 下次一定"""
# Subject, kind, what they said, what was learned, and a link: relation, thing and its label.
LEARNED = [
    (1, "fact", "我住杭州，西湖边的线都熟", "阿林住在杭州", None),
    (1, "fact", "我对花生过敏，路餐别带花生酱", "阿林对花生过敏", ("过敏", "花生", "Item")),
    (2, "fact", "我是做前端的，天天改需求", "小波是前端工程师", ("从事", "前端开发", "Skill")),
    (3, "fact", "我家猫叫年糕，三岁了", "桃子养了一只三岁的猫，叫年糕", ("养", "年糕", "Item")),
    (4, "fact", "四姑娘山我去过三次了", "老周去过三次四姑娘山", ("去过", "四姑娘山", "Location")),
    (1, "fact", "上个月搬到成都了", "阿林从杭州搬到了成都", ("住在", "成都", "Location")),
    (3, "fact", "我也在成都，住玉林", "桃子住在成都玉林", ("住在", "成都", "Location")),
    (2, "event", "半马跑完了！1小时58分", "小波跑完了第一个半马，用时 1 小时 58 分", ("完成", "半马", "Event")),
    (1, "fact", "最近迷上胶片了", "阿林喜欢胶片摄影", ("喜欢", "胶片摄影", "Preference")),
    (2, "fact", "我也玩胶片，改天一起扫街", "小波也玩胶片摄影", ("喜欢", "胶片摄影", "Preference")),
    (5, "state", "膝盖有点疼，这周歇了", "橘猫不胖膝盖疼，这周不参加活动", None),
    (1, "plan", "五一想去爬四姑娘山大峰", "阿林计划五一去爬四姑娘山大峰", ("想去", "四姑娘山", "Location")),
]  # fmt: skip
PROFILE = [
    (1, "location", "成都"), (1, "allergies", "花生"), (1, "interests", "徒步"), (1, "interests", "胶片摄影"),
    (1, "communication_style", "直接，爱提前做计划"), (2, "occupation", "前端工程师"),
    (None, "interests", "周末徒步"), (None, "atmosphere_tags", "轻松，互相照应"),
]  # fmt: skip
IMPRESSIONS = [
    (1, "friend", "earnest,curious", "做事靠谱，每次出发前都把路线查得清清楚楚。", 78),
    (2, "rival", "funny,teasing", "总爱逗我，不过有人求助时回得最快。", 64),
    (3, "close friend", "kind,lively", "三句话离不开年糕，和她聊天很放松。", 91),
    (4, "mentor", "learned,calm", "话不多，一开口都是经验。", 55),
]
EXPRESSIONS = [
    ("遇到倒霉事", "我真的会谢", "resigned", "approved"), ("占到便宜", "这波属于是血赚", "smug", "checked"),
    ("委婉拒绝", "下次一定", "mocking", "pending"), ("觉得好笑", "笑不活了", "happy", "pending"),
    ("好事发生", "好耶！", "happy", "approved"), ("给人打气", "冲就完事了", "encouraging", "checked"),
]  # fmt: skip
JARGON = [("坐牢", "加班", "approved"), ("拉练", "正式爬山前的体能训练", "pending")]
DECISIONS = [
    ("chime_in", "question to_the_room", "spoke", "冬天爬山穿什么", "问题没人回答，而我知道答案"),
    ("chime_in", "memory", "silent", "胶片冲洗", "两个人聊得正好，不必插话"),
    ("follow_up", "turn", "silent", "周六的路线", "对方只是道谢，话题已经结束"),
    ("initiate", "quiet plan", "spoke", "小波的半马", "群里安静了很久，可以问问比赛结果"),
    ("chime_in", "advice", "moved_on", "登山杖", "想推荐一款，但大家已经在聊别的"),
]


EPISODES = [
    (2, "周六走青城后山，早上八点地铁口集合，老周带队", (4, "周六青城后山，八点地铁口见"), (1, "我来，带两根登山杖")),
    (1, "聊胶片冲洗：阿林推荐玉林路的老店，小波想自己冲", (1, "玉林路那家冲得又快又好"), (2, "我想买套药水自己试试")),
    (0, "桃子问冬天爬山穿什么，大家建议三层穿法，别穿纯棉", (3, "冬天爬山穿什么呀"), (4, "三层穿法，千万别穿纯棉")),
]  # fmt: skip
SHARED = [
    (4, "青城后山的路线图 https://example.com/route"),
    (2, "半马的照片 https://example.com/photos"),
]
MORE_LINKS = [
    (4, "带队", "青城后山", "Location"), (1, "报名", "青城后山", "Location"), (3, "报名", "青城后山", "Location"),
    (4, "喜欢", "手冲咖啡", "Preference"), (6, "喜欢", "手冲咖啡", "Preference"), (6, "在学", "攀岩", "Skill"),
    (5, "在学", "攀岩", "Skill"), (5, "参加", "半马", "Event"),
]  # fmt: skip
OTHER_GROUPS = ["猫猫病友会", "考研自习室", "周五电影夜", "咖啡续命小组"]


def fill(path, now, *, lived_in=False):
    """Into a file that is still empty. `lived_in` adds episodes, plans, wishes and more groups."""
    with closing(apsw.Connection(str(path))) as db:
        db.set_busy_timeout(10_000)
        db.execute("BEGIN IMMEDIATE")

        def add(table, **row):
            marks = ",".join("?" * len(row))
            db.execute(f"INSERT INTO {table} ({','.join(row)}) VALUES ({marks})", [*row.values()])
            return db.last_insert_rowid()

        _talk(add, now)
        _learn(add, now)
        db.execute("UPDATE memory SET ended_at = ?, replaced_by = 6 WHERE id = 1", [now - DAY])
        if lived_in:
            _live(add, now)
            _add_groups(add, now)
            _add_links(db, add)
            db.execute("UPDATE memory SET vital = 1 WHERE id = 2")
        db.execute("COMMIT")


def _day(at):
    return str(datetime.fromtimestamp(at, ZoneInfo("Asia/Shanghai")).date())


def _live(add, now):
    here = {"chat_id": HIKING}

    def say(who, text, at):
        return add("message", **here, person_id=who, sent_at=at, text=text, digest="done")

    def learn(text, at, lines, **row):
        memory = add("memory", **here, text=text, said_at=at, source="digest", **row)
        for line in lines:
            add("evidence", item="memory", item_id=memory, message_id=line)

    for back, gist, *lines in EPISODES:
        at = now - back * DAY - 9000
        learn(gist, at, [say(who, text, at) for who, text in lines], kind="summary", began_at=at)
    for who, text in SHARED:
        say(who, text, now - who * 20_000)
    for who, text, ahead in [(4, "青城后山徒步，八点地铁口集合", 3), (3, "带年糕去打疫苗", 6)]:
        at, whose = now - 2 * DAY, {"subject_id": who, "speaker_id": who}
        learn(text, at, [say(who, text, at)], kind="plan", event_at=now + ahead * DAY, **whose)
    at = now - 5 * DAY
    wished = [say(LIN, "以后叫我林队，回答短一点", at)]
    learn("叫我林队，回答简短一点", at, wished, kind="wish", subject_id=LIN, speaker_id=LIN)
    add("alias", **here, person_id=LIN, name="林队")
    for back in range(14):
        add(
            "chat_spending",
            **here,
            day=_day(now - back * DAY),
            calls=5,
            tokens=21_000 + back * 7919 % 19_000,
        )


def _add_links(db, add):
    """As an import brings them, with no memory behind them."""

    def node(name, **row):
        known = db.execute("SELECT id FROM node WHERE name = ?", [name]).get
        return known or add("node", chat_id=HIKING, name=name, **row)

    for who, relation, thing, label in MORE_LINKS:
        source, target = (
            node(NAMES[who - 1], label="Person", person_id=who),
            node(thing, label=label),
        )
        add("edge", chat_id=HIKING, source_id=source, target_id=target, relation=relation)


def _add_groups(add, now):
    dice = random.Random(3)
    for number, name in enumerate(OTHER_GROUPS, 3):
        key = 100 * number
        chat = add(
            "chat",
            platform="qq",
            kind="group",
            external_id=key,
            name=name,
            session=f"qq:GroupMessage:{key}",
        )
        members = dice.sample(range(2, len(NAMES) + 1), 3)
        for person in members:
            add("member", chat_id=chat, person_id=person, name=NAMES[person - 1], seen_at=now - DAY)
        for back in range(14):
            count = dice.randint(0, 30)
            add(
                "chat_spending",
                chat_id=chat,
                day=_day(now - back * DAY),
                calls=1,
                tokens=count * 300,
            )
            for _ in range(count):
                at = now - back * DAY - dice.randrange(4000, 40_000)
                said = {"text": dice.choice(TALK.split()), "digest": "done"}
                add("message", chat_id=chat, person_id=dice.choice(members), sent_at=at, **said)


def _talk(add, now):
    dice = random.Random(8)
    for kind, key, name in [
        ("group", 100, "周末爬山小分队"),
        ("group", 200, "深夜开黑"),
        ("private", 20001, "阿林"),
    ]:
        session = f"qq:{'Group' if kind == 'group' else 'Friend'}Message:{key}"
        add("chat", platform="qq", kind=kind, external_id=key, name=name, session=session)
    for number, name in enumerate(NAMES, 1):
        add("person", platform="qq", external_id=20000 + number)
        for chat in [HIKING, *[GAMES] * (number > 4), *[PRIVATE] * (number == LIN)]:
            add(
                "member",
                chat_id=chat,
                person_id=number,
                name=name,
                seen_at=now - (number + chat * 9) * 300,
            )
    for back in range(13, -1, -1):
        count = dice.randint(60, 220)
        for at in sorted(
            now - back * DAY - int(dice.triangular(600, 50_000, 9000)) for _ in range(count)
        ):
            person, text = dice.randint(1, 6), dice.choice(TALK.split())
            chat = GAMES if person > 4 else HIKING
            add("message", chat_id=chat, person_id=person, sent_at=at, text=text, digest="done")
        for purpose, tokens in (("digest", 310), ("proactive", 60)):
            add(
                "spending",
                day=_day(now - back * DAY),
                purpose=purpose,
                calls=count // 20,
                input_tokens=count * tokens,
            )
    add("digest", chat_id=HIKING, digested_at=now - 900, batches=96, kept=41, dropped=3)
    add("style_progress", chat_id=HIKING, learned_at=now - 7200, unlearned=37)


def _learn(add, now):
    here, nodes = {"chat_id": HIKING}, {}

    def node(name, **row):
        nodes[name] = nodes.get(name) or add("node", **here, name=name, **row)
        return nodes[name]

    for number, (who, kind, said, text, link) in enumerate(LEARNED):
        at = now - (len(LEARNED) - number) * 80_000
        line = add("message", **here, person_id=who, sent_at=at, text=said, digest="done")
        told = {**here, "speaker_id": who, "said_at": at}
        memory = add("memory", **told, kind=kind, text=text, subject_id=who, source="digest")
        add("evidence", item="memory", item_id=memory, message_id=line)
        if link:
            target = node(link[1], label=link[2])
            source = node(NAMES[who - 1], label="Person", person_id=who)
            add(
                "edge",
                **told,
                source_id=source,
                target_id=target,
                relation=link[0],
                memory_id=memory,
            )
    add("memory", chat_id=PRIVATE, text="阿林在偷偷准备跳槽面试", subject_id=LIN, said_at=now - DAY)
    for who, field, value in PROFILE:
        add("profile", **here, person_id=who, field=field, value=value, said_at=now - DAY)
    for who, relationship, traits, text, favour in IMPRESSIONS:
        add(
            "impression",
            **here,
            person_id=who,
            relationship=relationship,
            traits=traits,
            text=text,
            said_at=now - DAY,
        )
        add("favour", person_id=who, value=favour, changed_at=now - DAY)
    for rank, (situation, style, emotion, review) in enumerate(EXPRESSIONS):
        add(
            "expression",
            **here,
            situation=situation,
            style=style,
            emotion=emotion,
            review=review,
            count=30 - rank * 4,
        )
    for term, meaning, review in JARGON:
        add("jargon", **here, term=term, meaning=meaning, review=review, count=17)
    add("proactive", **here, enabled=1, seen=1204, calls=len(DECISIONS))
    for number, (mode, signals, outcome, topic, reason) in enumerate(DECISIONS):
        at = now - (9 - number) * 9000
        add(
            "decision",
            **here,
            decided_at=at,
            mode=mode,
            signals=signals,
            outcome=outcome,
            topic=topic,
            reason=reason,
        )
