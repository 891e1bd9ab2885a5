"""Worlds of many facts in one form, asked about in the same words and in others."""

import random
from pathlib import Path

from memories.language.script import has_chinese
from training.worlds import World, parse

TOLD = 26
CHANGED = 3
ASKED_TWICE = 9
FORMS = {
    False: (["My {} is {}.", "Remember that my {} is {}.", "For the record, my {} is {}."], "What is my {}?"),
    True: (["我的{}是{}。", "记一下，我的{}是{}。", "请记住：我的{}是{}。"], "我的{}是什么？"),
}
OTHERS = {False: ("{}'s {} is {}.", "What is {}'s {}?"), True: ("{}的{}是{}。", "{}的{}是什么？")}
OWNERS = {False: ["Rafa", "Ida", "Grandpa", "Zainab"], True: ["姐姐", "王磊", "小芳", "爸爸"]}
CHANGES = {False: ["My {} is now {}.", "My {} is {}."], True: ["我的{}改成{}了。", "我的{}是{}。"]}


def look_alike_worlds(count: int) -> list[World]:
    lines = (Path(__file__).parent / "attributes.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines]
    return [
        _world(number, [row for row in rows if has_chinese(row[0]) == number % 2], bool(number % 2))
        for number in range(count)
    ]


def _world(number: int, rows: list[list[str]], chinese: bool) -> World:
    chance = random.Random(number)
    chance.shuffle(rows)
    statements, direct = FORMS[chinese]
    told, changed, asked = [], ["= 2024-03-01"], []
    for index, (attribute, paraphrase, choices) in enumerate(rows):
        codes = [f"{chance.choice('BKMRT')}{chance.randrange(1000, 99999)}" for _ in range(2)]
        first, second = codes if choices == "CODE" else chance.sample(choices.split(", "), 2)
        if index >= TOLD:
            asked.append(f"?unknown {chance.choice([paraphrase, direct.format(attribute)])}")
            if index % 3 == 0:
                (statement, question), (owner, other) = OTHERS[chinese], chance.sample(OWNERS[chinese], 2)
                told.append(f"U: {statement.format(owner, attribute, first)} #a{index}")
                asked.append(f"?direct {question.format(owner, attribute)} #a{index}")
                asked.append(f"?unknown {question.format(other, attribute)}")
            continue
        if index % 4 == 0:
            told.append(f"= 2024-01-{index + 1:02}")
        told.append(f"U: {chance.choice(statements).format(attribute, first)} #a{index}")
        if index < CHANGED:
            changed.append(f"U: {chance.choice(CHANGES[chinese]).format(attribute, second)} #b{index}")
            asked.append(f"?update {direct.format(attribute)} #b{index} ~a{index}")
            continue
        asked.append(f"?paraphrase {paraphrase} #a{index}")
        if index < ASKED_TWICE:
            asked.append(f"?direct {direct.format(attribute)} #a{index}")
    return parse(f"look-alikes-{'zh' if chinese else 'en'}-{number}", "\n".join(told + changed + asked))
