import pytest

from evaluation.readers.dates import read_date

SPELLINGS = {
    "2026-03-14": [
        *["2026-03-14", "2026/3/14", "2026.03.14", "20260314", "2026年3月14日", "2026-Mar-14"],
        *["14 Mar 2026", "14-Mar-26", "14MAR2026", "14th of March, 2026", "14. März 2026", "14 de marzo de 2026"],
        *["2026 March 14", "2026. 03. 14.", "2026\u201103\u201114", "14 Mrz 2026"],
        *["March 14, 2026", "Mar. 14th 2026", "Saturday, March 14, 2026"],
        *["14/03/2026", "3/14/26", "14-3-2026", "14.03.2026", "14.03.26", "03.14.2026"],
        *["2026-03-14 00:00:00", "2026-03-14T00:00:00.000Z", "3/14/2026 12:00 AM"],
    ],
    "2026-03-14T14:30:00": ["2026-03-14 14:30", "14 Mar 2026, 2:30 pm", "2026-03-14T16:30:00+02:00"],
    "2026-04-03": ["03.04.2026"],
    "2026-04-04": ["04/04/2026"],
    "2026-03": ["2026-03", "March 2026", "Mar-26", "Mar '26", "03/2026", "2026/03"],
    "09:30:00": ["9:30", "09:30:00", "9:30 AM"],
}


@pytest.mark.parametrize(("iso", "text"), [(iso, text) for iso, texts in SPELLINGS.items() for text in texts])
def test_a_usual_spelling_is_read(iso, text):
    assert read_date(text) == (iso,)


@pytest.mark.parametrize(
    "text", ["", "2026", "March", "2026-02-30", "13/13/2026", "1.2.10", "25:61", "14 Foo 2026", "Mar 26", "13/2026"]
)
def test_what_is_no_date_is_not_read(text):
    assert read_date(text) == ()


def test_day_and_month_stay_open_until_an_order_is_given():
    assert read_date("01/02/2024") == ("2024-02-01", "2024-01-02")
    assert read_date("01/02/2024", "day") == ("2024-02-01",)
    assert read_date("01/02/2024", "month") == ("2024-01-02",)
