from games.templatetags.names import fitted, wrappable


def test_a_name_may_wrap_after_its_punctuation_and_stays_text():
    assert wrappable("house:my_bot") == "house:<wbr>my_<wbr>bot"
    assert wrappable("<b>A. Lee") == "&lt;b&gt;A. Lee"


def test_a_name_that_fits_is_left_as_it_is():
    assert fitted("Ann Lee-Smith") == "Ann Lee-Smith"


def test_a_long_name_is_marked_with_the_width_of_its_widest_word():
    assert fitted("<b> Featherstonehaugh") == (
        '<span class="fitted long"><span class="ems-12">&lt;b&gt; Featherstonehaugh</span></span>'
    )
