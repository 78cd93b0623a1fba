import pickle

import pytest

import rulerec as rr
from rulerec.core.messages import Message, Setting


def in_capitals(setting):
    return setting.name.upper()


def test_only_settings_are_worded_again_and_never_the_users_text():
    error = rr.DataError("The column 'n_learn' is odd. Set ", Setting("rating", None), ".")
    assert str(error) == "The column 'n_learn' is odd. Set rating=None."
    assert error.message.worded(in_capitals) == "The column 'n_learn' is odd. Set RATING."
    assert error.setting == "rating"
    assert rr.DataError("No setting helps.").setting is None


def test_a_message_inside_another_keeps_its_settings():
    advice = Message("lower ", Setting("alpha"))
    assert Message("To mend it, ", advice, ".").worded(in_capitals) == "To mend it, lower ALPHA."


def test_an_error_keeps_its_setting_on_the_way_from_a_worker():
    with pytest.raises(rr.SettingError) as raised:
        rr.NRR(n_learn=0)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.setting, str(copy)) == ("n_learn", str(raised.value))
    assert pickle.loads(pickle.dumps(copy.message)).settings == [Setting("n_learn")]
