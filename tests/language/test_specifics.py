import pytest

from memories.language.specifics import specifics, unsupported


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mei's locker is K-4719.", {"mei", "k4719"}),
        ("Sure! Your dentist is Dr. Okafor, on the 3rd floor.", {"okafor", "3"}),
        ("Try adding salt. Don't stir.", set()),
        ("1. Boil water\n2. Add tea", set()),
        ("It costs 1,200 for twenty-five people", {"1200", "25"}),
        ("write to ana@example.org", {"ana@example.org"}),
        ("Bao.", {"bao"}),
        ("我对花生过敏，谢谢，一起去一下", set()),
        ("王小梅住在杭州，今年三岁", {"王小梅", "杭州", "3"}),
        ("你的狗叫旺财。", {"旺财"}),
        ("预算两千五，十月五号交", {"2500", "october", "5"}),
    ],
)
def test_names_numbers_and_codes_are_found(text, expected):
    assert specifics(text) == expected


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Your dog is Bao.", "my dog is bao"),
        ("The code is K4719", "code: k-4719"),
        ("Call 206-555-0147", "it's (206) 555 0147"),
        ("She has 3 cats", "I have three cats"),
        ("She left on 6 May 2023", "yesterday (2023-05-06)"),
        ("It starts at 7:00 on Tuesday", "tuesdays at 7pm"),
        ("生日是10月5日", "我生日十月五号"),
        ("她住在杭州", "我搬到杭州市了"),
        ("罗晓岚开一辆白色飞度。", "罗晓岚: 我开的是白色飞度"),
        ("顾敏华家订了牛奶。", "顾敏华: 牛奶续了一年"),
        ("答应帮同事小邓改简历。", "我答应了同事小邓帮她改简历"),
    ],
)
def test_another_way_of_writing_the_same_thing_is_supported(claim, evidence):
    assert unsupported(claim, evidence) == set()


@pytest.mark.parametrize(
    ("claim", "evidence", "invented"),
    [
        ("The code is K-471", "The code is K-4719", {"k471"}),
        ("Ann is vegan", "Anna is vegan", {"ann"}),
        ("Her birthday is 4 March", "my birthday is on the 4th", {"march"}),
        ("It weighs 35 kg", "It weighs 350 kg", {"35"}),
        ("导师是陈教授，在上海", "导师是李教授", {"陈", "上海"}),
        ("同桌是王小明", "同桌是王小红", {"王小明"}),
        ("她在北京大学", "她在北京", {"北京大学"}),
        ("每次吃三颗", "每次吃两颗", {"3"}),
        ("一天喝五毫升", "每天喝一点", {"5"}),
    ],
)
def test_an_invented_specific_is_unsupported(claim, evidence, invented):
    assert unsupported(claim, evidence) == invented
