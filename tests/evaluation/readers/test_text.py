import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.errors import UnreadableFile
from evaluation.readers.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["€5", "É", "20 °C, ½ inch", "item,v\nCafé bar,£1\n", "a,1\n" * 5000 + "Müller"], ids=len
)
def test_text_is_the_same_in_each_usual_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_mistaken_for_another_encoding(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("data", [bytes(range(256)), b"PK\x03\x04\0\0"])
def test_binary_data_is_not_text(data):
    with pytest.raises(UnreadableFile, match="notes is not text"):
        decode(data, "notes")
