from games.templatetags.names import wrappable


def test_a_name_may_wrap_after_its_punctuation_and_stays_text():
    assert wrappable("house:my_bot") == "house:<wbr>my_<wbr>bot"
    assert wrappable("<b>A. Lee") == "&lt;b&gt;A. Lee"
