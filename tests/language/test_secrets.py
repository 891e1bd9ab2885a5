import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.secrets import MASK, mask


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("AuthError: bad key {} at line 3", "sk-proj-" + "a1B2" * 6),
        ("用这个{}试试", "ghp_" + "x9Y" * 12),
        ("id {}", "AKIA" + "EXAMPLE0" * 2),
        ("Authorization: Bearer {}", "abc.def-1234567890"),
        ("postgres://app:{}@db/app", "s3cret"),
        ("DB_PASSWORD={}", "swordfish"),
        ('{{"api_key": "{}"}}', "plain words"),
        ("My password is {}.", "swordfish"),
        ("the password for my bank is {} and I hate it", "Tr0ub4dor&3"),
        ("my card PIN is {}", "4821"),
        ("我的邮箱密码是{}，别忘了", "mao2024!"),
        ("here:\n{}\nthanks", "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----"),
        ("it is {}", "q7Zp2LxV9aK4mT1bN8cR5dW3eY6fH0gJ"),
    ],
)
def test_a_secret_is_hidden_and_the_rest_is_kept(template, secret):
    assert mask(template.format(secret)) == template.format(MASK * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "My locker code is K-4719",
        "The door PIN is 4719",
        "门锁密码是471902",
        "My password manager is KeePass",
        "My password is too short",
        "It says my password is wrong.",
        "The secret is butter.",
        "我忘记密码了",
        "max_tokens=4096",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "a sk-learn-compatible-estimator",
    ],
)
def test_ordinary_codes_and_talk_of_passwords_stay(text):
    assert mask(text) == text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["password", " is ", "=", '"', "sk-", "a1B2c3D4", "密码", "是", "\n"])).map("".join))
def test_masking_keeps_every_offset(text):
    assert all(after in (before, MASK) for before, after in zip(text, mask(text), strict=True))
