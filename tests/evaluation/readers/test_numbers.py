from decimal import Decimal

import pytest

from evaluation.readers.numbers import decimal_marks_shown, read_number

SPELLINGS = {
    "1200.5": ["1200.50", "+1200.5", "1,200.50", "1.200,50", "1200,5", "1 200,50", "1\u202f200,50", "1’200.50"],
    "1200.50": ["$1,200.50", "1.200,50 €", "EUR 1200.5", "1200.50 USD", "R$ 1.200,50", "Fr. 1'200.50", "1.2005E+03"],
    "-310.25": ["(310.25)", "($310.25)", "$ (310.25)", "-$310.25", "$-310.25", "−310.25", "310.25-", "-310,25 €"],
    "1234567": ["1,234,567", "1.234.567", "12,34,567", "1234567.", "１２３４５６７"],
    "0.462": ["46.2%", "46,2 %", ".462", "0,462", "4.62e-1", "4.62e−1", "０．４６２"],
    "0.0015": ["1.5×10^-3", "1.5 x 10^−3", "1,5·10⁻³", "1.5D-03"],
    "-5": ["\u20115", "\u20105", "-$5 USD", "CAD -$5", "-S$5", "-5 kr.", "-5円"],
    "-0.05": ["(5%)", "(5)%", "-5%"],
    "0": ["-0", "0.00", "$ -", "- €"],
}


@pytest.mark.parametrize(("value", "text"), [(value, text) for value, texts in SPELLINGS.items() for text in texts])
def test_a_usual_spelling_is_read(value, text):
    assert read_number(text).value == Decimal(value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "-",
        ".",
        "NaN",
        "inf",
        "1 2",
        "1,2,3",
        "1.2.3",
        "1_2",
        "12 kg",
        "<5",
        "~5",
        "5-6",
        "--5",
        "(-5)",
        "(5",
        "2²",
        "2x10",
        "2x105",
        "1D3",
        "$5 EUR",
        "$$5$",
    ],
)
def test_what_is_not_one_finite_number_is_not_read(text):
    assert read_number(text) is None


@pytest.mark.parametrize(("text", "point", "comma"), [("1.234", "1.234", "1234"), ("1,234", "1234", "1.234")])
def test_the_decimal_mark_decides_what_reads_both_ways(text, point, comma):
    assert [str(read_number(text, mark).value) for mark in ".,"] == [point, comma]


@pytest.mark.parametrize(
    ("cells", "marks"),
    [
        (["1.234", "1,234", "12", "14.03.2026", "see 1,5 above"], ""),
        (["1.234", "0.125"], "."),
        (["1,234,567"], "."),
        (["1.234", "€ 12,5"], ","),
        (["1.234.567"], ","),
        (["1.234,5"], ","),
        (["1.5", "1,5"], ".,"),
    ],
)
def test_a_column_shows_its_decimal_mark(cells, marks):
    assert decimal_marks_shown("\n" + "\n".join(cells)) == set(marks)


def test_the_last_place_is_that_of_the_digits_printed():
    assert [float(read_number(text).last_place) for text in ("12.50", "7", "4.5%", "1.2e-3")] == [0.01, 1, 0.001, 1e-4]
