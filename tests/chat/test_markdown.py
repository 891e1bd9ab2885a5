import pytest

from accounts.markdown import to_html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**注意：**这是重点", "<strong>注意：</strong>这是重点"),
        ("这是**“重点”**啊，还有**（这个）**。", "这是<strong>“重点”</strong>啊，还有<strong>（这个）</strong>。"),
        ("**Note:**说明", "<strong>Note:</strong>说明"),
        ("2 * 3 * 4", "2 * 3 * 4"),
        ("so $x^2$ it is", "<msup><mi>x</mi><mn>2</mn></msup>"),
        (r"即\(a<b\)成立", "<mi>a</mi><mo>&lt;</mo><mi>b</mi>"),
        ("Then\n$$\na\n- b\n$$\nfollows", '<math display="block"><mrow><mi>a</mi><mo>−</mo><mi>b</mi>'),
        (r"\[\frac{1}{2}\]", "<mfrac>"),
        ("It costs $5, or $10 to $12, or $5-$6", "It costs $5, or $10 to $12, or $5-$6"),
        ("`$x$` and $HOME/$USER", "<code>$x$</code> and $HOME/$USER"),
        (r"$\left( x$", r"$\left( x$"),
        ("见https://example.org/a?b=1，然后", 'href="https://example.org/a?b=1"'),
        ("At www.example.org/menu.", 'href="https://www.example.org/menu"'),
        ("Run setup.py now", "Run setup.py now"),
        ("- [x] milk\n- [ ] eggs", 'type="checkbox" checked'),
    ],
)
def test_a_reply_is_rendered(text, html):
    assert html in to_html(text)


@pytest.mark.parametrize(
    "latex", [r"\text{<img src=x>}", r"\text{&lt;img src=x&gt;}", r"\href{javascript:x}{a}", r"\style{color:red}{a}"]
)
def test_a_formula_holds_no_markup_link_or_style(latex):
    assert not [each for each in ("<img", "href=", "style=") if each in to_html(f"${latex}$")]
