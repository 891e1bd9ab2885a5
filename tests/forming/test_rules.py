import pytest

from memories.language import rules
from tests.forming.talk import talk


def read(*texts):
    return [f"{claim.subject}|{claim.attribute}|{claim.value}" for claim in rules.read(talk(*texts)[-1])]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("My locker code is K-4719.", ["Ana|locker code|K-4719"]),
        ("btw my favourite colour is dark green", ["Ana|favourite colour|dark green"]),
        ("Hi, my name is Ana Ruiz and I live in Portland, Oregon", ["Ana|name|Ana Ruiz", "Ana|home|Portland, Oregon"]),
        ("I'm allergic to nuts, eggs and milk.", ["Ana|allergy|nuts", "Ana|allergy|eggs", "Ana|allergy|milk"]),
        ("I’m allergic to peanuts. What can I cook?", ["Ana|allergy|peanuts"]),
        ("My sister Mei is vegan; I eat anything", ["Mei|diet|vegan"]),
        ("my son is allergic to sesame", ["Ana's son|allergy|sesame"]),
        ("My wife's birthday is 3 May", ["Ana's wife|birthday|3 May"]),
        ("Theo is allergic to kiwi", ["Theo|allergy|kiwi"]),
        ("Ilse is my sister", ["Ana|sister|Ilse"]),
        ("朵朵对鸡蛋过敏", ["朵朵|过敏|鸡蛋"]),
        ("我答应小周明天还书", ["Ana|承诺|小周明天还书"]),
        ("@Assistant I'm allergic to nuts", ["Ana|allergy|nuts"]),
        ("Note: I live in Leeds", ["Ana|home|Leeds"]),
        ("Mei's locker is K-471", ["Mei|locker|K-471"]),
        ("My budget for the kitchen is $5,000", ["Ana|budget for the kitchen|$5,000"]),
        ("My dog is Bao", ["Ana|dog|Bao"]),
        ("My dentist is Dr. Okafor", ["Ana|dentist|Dr. Okafor"]),
        ("I love coriander", ["Ana|opinion of coriander|likes"]),
        ("I can't stand coriander now", ["Ana|opinion of coriander|dislikes"]),
        ("I also play tennis", ["Ana|plays|tennis"]),
        ("I don't play tennis any more", ["Ana|plays|no longer tennis"]),
        ("I was born in Leeds but I live in York", ["Ana|birthplace|Leeds", "Ana|home|York"]),
        ("We've got news. I moved to Oslo last week!", ["Ana|home|Oslo"]),
        ("I work as a nurse at Mercy Hospital", ["Ana|employer|Mercy Hospital"]),
        ("I use KeePass", ["Ana|uses|KeePass"]),
        ("I never eat spicy food", ["Ana|avoids|spicy food"]),
        ("我对花生过敏", ["Ana|过敏|花生"]),
        ("对了，我住在北京。附近有什么好吃的？", ["Ana|居住地|北京"]),
        ("我搬到上海了", ["Ana|居住地|上海"]),
        ("我叫林小雨", ["Ana|名字|林小雨"]),
        ("我的工号是A-2231。", ["Ana|工号|A-2231"]),
        ("我手机号换成13900001111了", ["Ana|手机号|13900001111"]),
        ("我家猫叫豆豆", ["Ana|猫|豆豆"]),
        ("我妹妹小梅吃素；我什么都吃", ["小梅|饮食|吃素"]),
        ("我女儿对芒果和虾过敏", ["Ana的女儿|过敏|芒果", "Ana的女儿|过敏|虾"]),
        ("我最喜欢的颜色是蓝色", ["Ana|最喜欢的颜色|蓝色"]),
        ("我不喜欢吃香菜", ["Ana|对香菜的喜好|不喜欢"]),
        ("我不打网球了", ["Ana|运动|不再网球"]),
    ],
)
def test_a_plain_statement_is_read(text, facts):
    assert read(text) == facts


@pytest.mark.parametrize(
    "text",
    [
        *["hi", "ok", "谢谢", "嗯", "lol", "A: I love tea", "A: My name is Seraphina"],
        *["She is vegan", "Nobody is allergic to water", "This is my sister", "有人对花生过敏"],
        *[
            "Next year, I live in Rome",
            "以前，我住在北京",
            "my phone is at 5%",
            "It's what is 5",
            "Today's date is 5 May",
        ],
        *["I love it", "I love that idea", "I like the second one", "我喜欢这个", "我喜欢你"],
        *["My laptop is slow", "My question is about Python", "My boss is SO RUDE", "My train is 20 minutes late"],
        *["My head is killing me", "my wife is French", "我的问题是第3题", "我的电脑是坏的", "我觉得是5号"],
        *["I live in a flat", "I moved to Linux", "I moved to Berlin in 2009", "我搬到沙发上了", "我叫外卖"],
        *["Am I allergic to nuts?", "My locker code is K-1?", "I live in Leeds, right?", "我住在北京吗"],
        *["Maybe I'm allergic to nuts", "He said, I live in Rome", "他说，我住在北京"],
        *["In an ideal world, I live in Rome", "At uni, I play rugby", "I moved to Bath, and then I woke up"],
        *["My aunt keeps telling me, I hate golf", "按理说，我住在北京", "我搬到上海了，才怪"],
        *["My password is hunter22", "My API key is sk-abcDEF1234567890abcd", "我的密码是abc12345"],
    ],
)
def test_what_is_not_a_plain_statement_gives_no_fact(text):
    assert read(text) == []


@pytest.mark.parametrize(
    "texts",
    [
        ["Translate: I am diabetic"],
        ["Translate into French. I am diabetic."],
        ["I am diabetic. Translate that into French please"],
        ['Is this right? "Hello. I am diabetic. Thanks."'],
        ["Here is an email from Bob.\n\nHi,\nI live in Rome. My phone number is 555-0100."],
        ["What should I answer?\nFrom: bob@example.org\nI am vegan."],
        ["> I am vegan\nwhat does he mean"],
        ["```\nMy name is Bob\n```"],
        ["If I were vegan, I love tofu would be my motto"],
        ["Suppose things were different. I live in Paris."],
        ["I live in Paris. Just kidding"],
        ["In my novel, my name is Bob"],
        ["Write a short story. I live in Paris."],
        ["Let's role-play. I'm a doctor."],
        ["Let's role-play a pirate story", "A: Arr!", "My name is Blackbeard"],
        ["Translate my next message", "A: Sure.", "I am diabetic"],
        ["Oskar: I live in Turku\nOskar: I am vegan\nwhat do I say?"],
        ["[09:14] Oskar Lind: ok. I am vegan."],
        ["老周：好的。我对虾过敏。"],
        ["from the group chat:\nI am vegan"],
        ["翻译：我对花生过敏"],
        ["我对花生过敏，用英语怎么说？"],
        ["假如我住在上海，我喜欢小笼包"],
        ["我们来玩角色扮演", "我叫孙悟空"],
        ["朋友发来的消息：我搬到上海了"],
    ],
)
def test_quoted_pasted_supposed_and_played_words_give_no_fact(texts):
    assert read(*texts) == []


def test_facts_are_read_again_once_a_role_play_is_over():
    assert read("Let's role-play", "ok, stop the role-play", "I live in Leeds") == ["Ana|home|Leeds"]


@pytest.mark.parametrize(
    "remark", ["I'll be a while yet", "I will be the last to leave", "周六我演出", "that's so in character"]
)
def test_an_everyday_remark_starts_no_role_play(remark):
    assert read(remark, "I live in Leeds") == ["Ana|home|Leeds"]


def test_own_words_before_a_pasted_text_are_read():
    assert read("I live in Leeds. Summarise this: I live in Rome.") == ["Ana|home|Leeds"]


def test_a_promise_is_due_at_the_end_of_the_day_that_it_names():
    [claim] = rules.read(talk("I promised Mei I'd return the drill on Friday")[0])
    assert (claim.category, claim.due.isoformat()) == ("promise", "2023-05-12T23:59:59+00:00")


def test_a_one_off_is_not_lasting():
    [claim] = rules.read(talk("My desk is B-12 for now")[0])
    assert (claim.lasting, claim.holds_until.isoformat()) == (False, "2023-05-14T12:00:00+00:00")


def test_a_habit_is_marked_as_the_speakers_view_of_themselves():
    assert [claim.self_view for claim in rules.read(talk("I never eat spicy food. I live in Leeds")[0])] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("My dentist appointment is on Friday", "My dentist appointment is on Friday (2023-05-12)"),
        ("My yoga class is on Sunday", "My yoga class is on Sunday"),
        ("My birthday is 3 May", "My birthday is 3 May"),
        ("I moved to Oslo yesterday", "I moved to Oslo yesterday (2023-05-06)"),
    ],
)
def test_a_date_is_spelt_out_unless_it_may_recur(text, sentence):
    assert [claim.sentence for claim in rules.read(talk(text)[0])] == [sentence]
