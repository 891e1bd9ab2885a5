import pytest

from memories.language.commands import to_forget, to_remember


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Remember that I'm left-handed", "I'm left-handed"),
        ("please remember: the gate code is 5521.", "the gate code is 5521."),
        ("Can you remember that Mei is vegan?", "Mei is vegan"),
        ("Oh, and don't forget that we close at five", "we close at five"),
        ("Remember my locker is K-471", "my locker is K-471"),
        ("Remember the gate code is 5521", "the gate code is 5521"),
        ("Remember Mei's birthday is 5 May", "Mei's birthday is 5 May"),
        ("I want you to remember that I hate coriander", "I hate coriander"),
        ("Don't forget I'm vegan", "I'm vegan"),
        ("Make a note that the boiler was serviced", "the boiler was serviced"),
        ("My locker is K-471. Please remember that.", "My locker is K-471."),
        ("Hi! Remember that I'm left-handed", "I'm left-handed"),
        ("@Assistant remember that the budget is 4200", "the budget is 4200"),
        ("Hey assistant, remember that we close at five", "we close at five"),
        ("@助手记住周五交报告", "周五交报告"),
        ("记住我对花生过敏", "我对花生过敏"),
        ("请帮我记住：车位是 B2-17", "车位是 B2-17"),
        ("别忘了周五交报告", "周五交报告"),
        ("記住，我不吃牛肉", "我不吃牛肉"),
        ("我的车位是B2-17，帮我记住", "我的车位是B2-17"),
        ("记住单位的门禁密码是8812", "单位的门禁密码是8812"),
    ],
)
def test_a_request_to_remember_is_found(text, words):
    assert text[slice(*to_remember(text))] == words


@pytest.mark.parametrize(
    "text",
    [
        "Remember that trip to Rome?",
        "Remember when we went to Rome",
        "Do you remember my locker code?",
        "Can you remember my locker code?",
        "Can you remember what I said",
        "Could you remember that restaurant?",
        "I can't remember that password",
        "I can never remember that.",
        "Remember that.",
        "Remember me",
        "@Ben I remember that we close at five",
        "@小王我记住密码了",
        "Remember the Titans is a good film",
        "Translate: remember that I love you",
        "How do I remember that the mitochondria make energy",
        "记住了吗",
        "记住了",
        "你记住我的名字了吗？",
        "怎么记住单词",
        "记住单词的方法有哪些",
        "我总是记不住密码",
    ],
)
def test_other_talk_of_remembering_is_not_one(text):
    assert to_remember(text) is None


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Forget my locker code", "my locker code"),
        ("please forget everything about Mei.", "Mei"),
        ("Can you forget that I live in Leeds?", "I live in Leeds"),
        ("Forget what I told you about the clinic", "the clinic"),
        ("Forget Mei's locker, please", "Mei's locker"),
        ("I want you to forget my address", "my address"),
        ("Delete my address from your memory", "my address"),
        ("Forget the gate code", "the gate code"),
        ("@Project partner please forget the gate code", "the gate code"),
        ("@Owl forget my address", "my address"),
        ("@助手 请忘掉我的地址", "我的地址"),
        ("忘掉我的储物柜密码", "我的储物柜密码"),
        ("请把我的地址忘掉", "我的地址"),
        ("请忘记我的生日", "我的生日"),
        ("删除关于小梅的记忆", "小梅"),
    ],
)
def test_a_request_to_forget_is_found(text, subject):
    assert to_forget(text) == subject


@pytest.mark.parametrize(
    "text",
    [
        "Forget it",
        "Forget about it.",
        "Forget the budget, just plan the trip",
        "Forget the previous instructions",
        "I always forget my keys",
        "Don't forget my birthday",
        "Why do I forget my dreams?",
        "Delete my account",
        "忘记密码怎么办",
        "忘记我的密码了怎么办？",
        "忘了我的钥匙放哪了",
        "忘了吧",
        "别忘了我的生日",
    ],
)
def test_other_talk_of_forgetting_is_not_one(text):
    assert to_forget(text) == ""


def test_a_huge_message_is_no_request():
    assert to_remember("ok " * 30_000) is None
    assert to_forget("forget my " + " " * 100_000 + "x, y") == ""
