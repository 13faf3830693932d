"""Credentials in text, known by their prefixes, their checksums or the words beside them.

Keys, identity and card numbers and verification codes are never stored. A password is stored, since
its author may ask for it, and is masked for every other reader.
"""

import re
import string

import regex

from .stopwords import ENGLISH, EVERYDAY
from .terms import simplified, stem

type Match = regex.Match[str]

KEY, IDENTITY, CARD, CODE, PASSWORD = "[密钥]", "[证件号]", "[卡号]", "[验证码]", "[密码]"
NEARBY = 24  # characters, within which a word says what a number or a password is

_KEYS = (
    r"sk-(?=[\w-]*\d)[\w-]{20,}",  # OpenAI, Anthropic, DeepSeek and most that follow them
    r"[sr]k_(?:live|test)_\w{16,}",
    r"(?:gh[pousr]_|github_pat_|glpat-|hf_|gsk_|npm_|xai-|pplx-|nvapi-|tvly-|pypi-AgE)[\w-]{20,}",
    r"xox[abprs]-[\w-]{10,}",
    r"(?:AKIA|ASIA)[A-Z\d]{16}",
    r"(?:LTAI|AKID|AKLT)[A-Za-z\d]{12,}",  # Alibaba, Tencent and Volcano clouds
    r"AIza[\w-]{30,}",
    r"[a-f\d]{32}\.[A-Za-z\d]{16}",  # Zhipu
    r"\d{8,10}:AA[\w-]{30,}",  # a Telegram bot
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",  # a JSON web token
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
)
_KEY = regex.compile(
    rf"(?a)(?<![A-Za-z\d])(?:{'|'.join(_KEYS)})"
    r"|(?i:bearer |(?:api[ _-]?key|access[ _-]?(?:key|token)|secret(?:[ _-]?key)?|密[钥鑰]|秘钥|令牌|授权码)"
    r"""["']?\s{0,2}(?:[:：=是为為]|is)\s{0,2}["']?)\K(?=[\w.+/-]*\d)[\w.+/=-]{16,}"""
    r"|://[^\s:/@]{1,64}:\K[^\s/@]{3,64}(?=@)"
)
_IDENTITY = regex.compile(
    r"(?<![A-Za-z0-9])[1-8][0-9]{5} ?(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:[0-2][0-9]|3[01]) ?[0-9]{3}[0-9Xx]"
    r"(?![A-Za-z0-9])"
)
_SOCIAL_SECURITY = regex.compile(r"(?i)(?:ssn|social security)\D{0,16}\K\d{3}-\d\d-\d{4}(?!\d)")
_CARD = regex.compile(
    r"(?<![A-Za-z\d])(?:\d{15,19}|\d{4}(?:[ -]\d{3,6}){2,3}(?:[ -]\d{1,3})??)(?![ -]?\d|[A-Za-z])"
)
_CARD_WORDS = regex.compile(
    r"(?i)(?<![打显网房关声])卡(?![住顿了片])|银行|[工建农招交中]行|邮储|银联|收款账[号户]|card|visa|amex|debit|credit"
)
_ORDER_WORDS = regex.compile(
    r"(?i)(?:[订运]单|单号|流水号|快递|order|tracking)[^\d,，。;；卡]{0,10}$"
)
_CODE_WORDS = (
    r"(?<!\[)(?:[验驗][证證]|校验|动态|短信|登[录陆]|安全)[码碼]|动态(?:密码|口令)"
    r"|(?:verification|security|login|confirmation|one-time|2fa|sms|auth\w*) (?:pass)?code|(?<![a-z])(?:otp|cvv)"
)
_CODE = regex.compile(
    rf"(?i)(?:{_CODE_WORDS})(?:[^\d\n。.?？\[]{{0,10}}?(?:[是为為:：]|is))?[\s:：,，【\[(（]{{0,3}}"
    r"\K(?:\d{3}[ -]\d{3}|(?=[a-z]{0,7}\d)[a-z\d]{4,8})(?![a-z\d年元块次条个])"
    rf"|(?<![a-z\d])\d{{4,8}}(?=[】\])）\s]{{0,2}}(?:[是为(（]|is )[^\d\n,，。]{{0,20}}(?:{_CODE_WORDS}))"
)
_PASSWORD_WORDS = (
    r"密[码碼]|口令|(?<![a-z])(?:pass(?:word|wd|code|phrase)|pwd|pin(?: code|码))(?![a-z])"
)
_ABOUT_PASSWORD = regex.compile(_PASSWORD_WORDS, regex.I)
_PASSWORD = regex.compile(
    rf"(?i)(?:{_PASSWORD_WORDS})(?: for [\w ]{{1,24}}?(?= is|:))?"
    r"(?P<link>\s?(?:[^\s!-~，。？！]{0,4}?[是为為成]了?|[:：=]| is(?: now)?\b| to\b))?[\s:：,，]{0,2}[“「\"']?"
    r"\K(?:(?![\"'\[])[!-~]){4,64}+"
)
# Words that follow "password is" and are not the password.
_NO_PASSWORD = regex.compile(
    r"(?i)\w+(?:ed|ing|ly|ble)|in(?:correct|valid)|correct|same|different|blank|empty|weak|strong|secure"
    r"|long|short|fine|(?:un)?known|safe|default|root|sudo|login|log|reset|change|access|unlock|install"
)
_COMMON_PLACE = regex.compile(
    r"(?i)wi-?fi|无线|网络|门禁|会议|房间|解压|压缩|网盘|提取|共享|公[用共]|meeting|room|zoom|zip|shared|guest"
)
_OWN_ACCOUNT = regex.compile(
    r"(?i)[我俺你](?!们)|邮箱|银行|支付|取款|[账帐][号户]|登[录陆]|手机|锁屏|微信|淘宝|qq|steam|apple"
    r"|\b(?:my|your|e-?mail|gmail|bank|account|login|phone)\b"
)
_QUESTION = regex.compile(
    r"(?i)[?？]|多少|什[么麼]|啥|来着|记得|忘了|告诉|发我|查|\b(?:what|remind|remember|tell|forgot)\b"
)
_LIKE_A_PASSWORD = regex.compile(r"(?a)(?<![\w])(?=[!-~]*\d)[\w][!-~]{3,63}")
_SIGN = re.compile(r"\d\d\d|://|key-|码|碼|口令|pass|pwd|code|otp")
_KEY_CHARACTERS = f"{string.ascii_letters}{string.digits}_-".encode()
_AS_X = bytes.maketrans(_KEY_CHARACTERS, b"x" * len(_KEY_CHARACTERS))


def _has_any_sign(text: str) -> bool:
    """Nearly all text has none of those signs, and no run as long as a key, and is passed at once."""
    has_long_run = b"x" * 16 in text.encode(errors="replace").translate(_AS_X)
    return has_long_run or bool(_SIGN.search(text.lower()))


def storable_form(text: str) -> str:
    """Without the secrets that are never kept."""
    if not _has_any_sign(text):
        return text
    text = _KEY.sub(KEY, text)
    text = _IDENTITY.sub(lambda found: IDENTITY if _is_identity(found) else found[0], text)
    text = _SOCIAL_SECURITY.sub(IDENTITY, text)
    text = _CARD.sub(lambda found: CARD if _is_card(found) else found[0], text)
    return _CODE.sub(CODE, text)


def masked(text: str, shared: bool = False, own: bool = False) -> str:
    """Without secrets. Passwords may stay: `shared` ones, like a café's wifi, and one's `own`."""
    if not _has_any_sign(text):
        return text

    def shown(found: Match) -> str:
        stays = not _is_password(found) or own or (shared and not _is_personal(found))
        return found[0] if stays else PASSWORD

    return _PASSWORD.sub(shown, storable_form(text))


def asks_for_password(text: str) -> bool:
    return bool(_ABOUT_PASSWORD.search(text) and _QUESTION.search(text))


def answer_form(answer: str, question: str) -> str:
    """The bot's answer as it is stored. It may repeat a secret with no word to say what it is."""
    if _ABOUT_PASSWORD.search(question) or storable_form(question) != question:
        for found in filter(_is_password, _PASSWORD.finditer(question)):
            answer = answer.replace(found[0], PASSWORD)
        answer = _LIKE_A_PASSWORD.sub(PASSWORD, storable_form(answer))
    return storable_form(answer)


def _before(found: Match) -> str:
    return simplified(found.string[max(found.start() - NEARBY, 0) : found.start()])


def _is_identity(found: Match) -> bool:
    """A mainland identity number ends in a check digit (ISO 7064, modulo 11)."""
    digits = [10 if one in "Xx" else int(one) for one in found[0].replace(" ", "")]
    total = sum(digit << place for place, digit in enumerate(reversed(digits)))
    return total % 11 == 1 and not _ORDER_WORDS.search(_before(found))


def _is_card(found: Match) -> bool:
    """By Luhn's check, and a word that says so."""
    digits = [int(one) for one in reversed(found[0]) if one.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    around = f"{_before(found)} {simplified(found.string[found.end() : found.end() + NEARBY])}"
    called_one = _CARD_WORDS.search(around) and not _ORDER_WORDS.search(_before(found))
    return len(digits) >= 15 and total % 10 == 0 and bool(called_one)


def _is_password(found: Match) -> bool:
    """A plain word counts only after "is" or a colon, and not if it merely describes the password."""
    word = found[0].rstrip(".,!?:;)").lower()
    if not regex.fullmatch(r"[a-z/()-]*", word):
        sign = str.isalnum if found["link"] else str.isdigit
        return any(map(sign, word)) and "://" not in word
    if not _before(found).isascii():
        return word.isalpha()
    describes = word in ENGLISH or stem(word) in EVERYDAY or _NO_PASSWORD.fullmatch(word)
    ends_there = not regex.match(r" [a-z]", found.string[found.end() :]) or word != found[0].lower()
    return bool(found["link"]) and word.isalpha() and ends_there and not describes


def _is_personal(found: Match) -> bool:
    """Whichever is said last counts: 我店里的 wifi 密码 is the shop's."""
    before = simplified(found.string[max(found.start() - 2 * NEARBY, 0) : found.start()])
    own, common = (
        max((word.end() for word in words.finditer(before)), default=0)
        for words in (_OWN_ACCOUNT, _COMMON_PLACE)
    )
    return own > common
