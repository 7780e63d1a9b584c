"""Names and topics in Chinese and Japanese, which have neither capitals nor spaces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from minirag_core.records import EntityType

HAS_HAN_OR_KANA = re.compile(r"[\u3041-\u30ff\u3400-\u9fff]")
_HIRAGANA = re.compile(r"[\u3041-\u3096]")
# Japanese writes nouns in kanji or katakana, and the grammar between them in hiragana.
_JAPANESE_NOUN = re.compile(r"[\u3400-\u9fff々\u30a1-\u30faー][\u3400-\u9fff々\u30a1-\u30fcー]+")
_JAPANESE_TITLE = re.compile(r"(?:氏|様|先生|教授|社長|部長|課長|首相|大統領)$")
_JAPANESE_ADDRESS = ("さん", "さま", "くん", "ちゃん")
_VERB_ENDING = re.compile(r"[いきくけげしちびみめりるれっえ]|する|され|でき")
_QUOTED_WORK = re.compile(r"[《『]([^《》『』\n]{1,30})[》』]")
_NUMERALS = "一二三四五六七八九十百千万年月日時分"
_ENDINGS = {
    EntityType.ORGANISATION: """公司 集团 集團 大学 大學 学院 银行 銀行 医院 病院 协会 協会 委员会 委員会
        研究所 研究院 政府 会社 学校""",
    EntityType.PLACE: "省 市 县 縣 県 区 區 镇 町 村 州 岛 島 湖 駅 公园 公園 机场 空港 京都",
}
_TYPES_BY_ENDING = [(tuple(endings.split()), entity_type) for entity_type, endings in _ENDINGS.items()]
# The dictionary's parts of speech. It tags many plain words as people, so a person must be cued or recur.
_PROPER_TAGS = {
    "nr": EntityType.PERSON,
    "nrt": EntityType.PERSON,
    "nrfg": EntityType.PERSON,
    "ns": EntityType.PLACE,
    "nt": EntityType.ORGANISATION,
    "nz": EntityType.CONCEPT,
}
_CHINESE_PERSON_CUES = ("说", "說", "表示", "认为", "認為", "先生", "女士", "教授", "老师", *"和与與在是的也")
_MOST_JOINED, _LONGEST, _SHORTEST_TOPIC = 3, 20, 3


class Term(NamedTuple):
    text: str
    type: EntityType
    is_name: bool  # if not, it counts only when the document repeats it


def is_japanese(text: str) -> bool:
    return 10 * len(_HIRAGANA.findall(text)) > len(HAS_HAN_OR_KANA.findall(text))


def find_terms(sentence: str, japanese: bool) -> Iterator[Term]:
    for work in _QUOTED_WORK.findall(sentence):
        yield Term(work, EntityType.WORK, True)
    rest = _QUOTED_WORK.sub("、", sentence)
    yield from (term for term in (_japanese if japanese else _chinese)(rest) if 2 <= len(term.text) <= _LONGEST)


def _by_ending(noun: str) -> EntityType | None:
    if noun.startswith("株式会社") and len(noun) > 4:
        return EntityType.ORGANISATION
    fitting = (each for endings, each in _TYPES_BY_ENDING if noun.endswith(endings) and noun not in endings)
    return next(fitting, None) if len(noun) > 2 else None


def _japanese(sentence: str) -> Iterator[Term]:
    for match in _JAPANESE_NOUN.finditer(sentence):
        noun = match[0].strip("・")
        name = _JAPANESE_TITLE.sub("", noun)
        if (name != noun and len(name) > 1) or sentence.startswith(_JAPANESE_ADDRESS, match.end()):
            yield Term(name, EntityType.PERSON, True)
        elif by_ending := _by_ending(noun):
            yield Term(noun, by_ending, True)
        elif noun.strip(_NUMERALS) and not _VERB_ENDING.match(sentence, match.end()):
            yield Term(noun, EntityType.CONCEPT, False)


def _chinese(sentence: str) -> Iterator[Term]:
    import rjieba  # its dictionary takes 40 MB, which other languages need not pay

    nouns: list[tuple[str, str]] = []
    for word, tag in [*rjieba.tag(sentence), ("", "")]:
        if tag.startswith("n") and HAS_HAN_OR_KANA.match(word):
            nouns.append((word, tag))
        elif nouns:
            yield from _chinese_nouns(nouns, word)
            nouns = []


def _chinese_nouns(nouns: list[tuple[str, str]], following: str) -> Iterator[Term]:
    """Of nouns in a row. A name and the kind of thing that it is make one name: 青山 + 医院."""
    taken = 0
    for at, (word, tag) in enumerate(nouns):
        if at < taken:
            continue
        wholes = ("".join(each for each, _ in nouns[at : at + count]) for count in range(_MOST_JOINED, 0, -1))
        joined = [(count, whole) for count, whole in zip(range(_MOST_JOINED, 0, -1), wholes, strict=True)]
        if tag not in _PROPER_TAGS:
            if len(word) >= _SHORTEST_TOPIC:
                yield Term(word, EntityType.CONCEPT, False)
            elif at + 1 < len(nouns) and nouns[at + 1][1] not in _PROPER_TAGS:
                taken = at + 2
                yield Term(word + nouns[at + 1][0], EntityType.CONCEPT, False)
        elif named := next(((count, whole, kind) for count, whole in joined if (kind := _by_ending(whole))), None):
            taken = at + named[0]
            yield Term(named[1], named[2], True)
        else:
            after = nouns[at + 1][0] if at + 1 < len(nouns) else following
            is_sure = tag in ("ns", "nt") or (tag != "nz" and after.startswith(_CHINESE_PERSON_CUES))
            yield Term(word, _PROPER_TAGS[tag], is_sure)
