"""Commands for the presets and for images."""

from ..admin import replies
from ..core.language import Words
from .command import Call, Commands

COMMANDS = Commands()
PRESET_NAMES = {
    "learning": Words("学习模式", "learning"),
    "full": Words("完整模式", "full"),
    None: Words("自定义", "custom"),
}
IMAGE_STATES = {
    "described": Words("已描述", "described"),
    "from_host": Words("沿用 AstrBot 的描述", "captioned by AstrBot"),
    "repeated": Words("重复，沿用之前的描述", "repeats of an earlier image"),
    "waiting": Words("排队中", "waiting"),
    "held": Words("还没人问起", "not asked about yet"),
    "unavailable": Words("跳过：AstrBot 没有取到或已清理", "skipped: AstrBot has no copy"),
    "too_large": Words("跳过：太大", "skipped: too large"),
    "broken": Words("跳过：文件损坏或格式不支持", "skipped: broken, or an unknown format"),
    "blank": Words("跳过：太小或纯色", "skipped: tiny or one colour"),
    "over_quota": Words("跳过：当天额度用完", "skipped: over the day's quota"),
    "refused": Words("跳过：模型拒绝描述", "skipped: the model refused"),
    "failed": Words("跳过：模型多次出错", "skipped: the model kept failing"),
}


@COMMANDS.add(
    "style preset [learning|full]",
    "查看或切换预设（守卫、防抖、平滑、分段）",
    "show or switch the preset (guard, debounce, smoothing, splitting)",
    admin=True,
)
async def preset(call: Call) -> str:
    if wanted := " ".join(call.words).lower():
        named = (key for key, name in PRESET_NAMES.items() if wanted in (name.zh, name.zh[:2]))
        replies.apply_preset(call.env, next(named, None) or wanted)
    name, now = PRESET_NAMES[replies.current_preset(call.env)], call.env.settings.replies
    guard, split = (
        call.say("开", "on") if on else call.say("关", "off") for on in (now.guard, now.split)
    )
    return call.say(
        f"当前预设（所有聊天）：{name.zh}\n"
        f"守卫{guard}，防抖 {now.debounce:g} 秒，平滑 {now.smoothing:g} 秒，分段{split}",
        f"Preset, for all chats: {name.en}\n"
        f"Guard {guard}, debounce {now.debounce:g} s, smoothing {now.smoothing:g} s, splitting {split}",
    )


@COMMANDS.add("mem images", "图片描述的额度和跳过原因", "the image quota, and why any were skipped")
async def images(call: Call) -> str:
    settings = call.env.settings.images
    report = await replies.image_report(call.env, call.caller.reach)
    used = f"{report.described_today} / {settings.daily_quota}"
    head = (
        call.say(f"今日图片额度：{used}", f"Today's image quota: {used}")
        if settings.provider
        else call.say(
            "还没有选择看图用的模型，只沿用 AstrBot 的图片描述。",
            "No vision model is chosen, so only AstrBot's captions are kept.",
        )
    )
    lines = [
        f"· {call.say(*words)}: {report.states[state]}"
        for state, words in IMAGE_STATES.items()
        if state in report.states
    ]
    week = call.say("最近 7 天：", "Last 7 days:") if lines else ""
    return "\n".join([head, week, *lines]).strip()
