"""Tables long enough to be split in batches, to report progress, and to pass the limit."""

import re

import numpy as np
import pytest

from cisim.data.tables import ReadOptions, parse_table, read_table
from cisim.errors import Problem

ROWS = 30_000
NUMBERS = np.random.default_rng(0).normal(size=(ROWS, 2))
LABELS = np.array(["red", "green", "blue"])[np.arange(ROWS) % 3]


def lines(separator=","):
    rows = [[repr(a), repr(b), label] for (a, b), label in zip(NUMBERS.tolist(), LABELS.tolist(), strict=True)]
    return [separator.join(cells) for cells in [["a", "b", "class"], *rows]]


def assert_whole(table):
    data = table.default_dataset()
    assert data.features == ("a", "b")
    np.testing.assert_array_equal(data.X, NUMBERS)
    np.testing.assert_array_equal(data.y, LABELS)


@pytest.mark.parametrize(
    ("separator", "ending"), [(",", "\n"), (", ", "\r\n"), ("\t", "\r"), ("   ", "\n"), (";", ";\n"), ("|", "\n\n")]
)
def test_every_digit_of_every_row_is_read(separator, ending):
    table = parse_table(ending.join(lines(separator)) + ending)
    assert_whole(table)
    assert table.lines[-1] == 1 + ROWS * (2 if ending == "\n\n" else 1)


def test_decimal_commas_are_read_throughout():
    assert_whole(parse_table("\n".join(lines(";")).replace(".", ",")))


@pytest.mark.parametrize("pattern", [r"[a-z]{3,}", r"[^,\n]+"])
def test_quotes_around_labels_or_around_every_cell_are_dropped(pattern):
    assert_whole(parse_table(re.sub(pattern, r'"\g<0>"', "\n".join(lines()))))


def test_row_labels_are_left_out_throughout():
    header, *rows = lines()
    assert_whole(parse_table("\n".join([header, *(f"r{i},{row}" for i, row in enumerate(rows))])))


@pytest.mark.parametrize(
    ("intruder", "note"),
    [
        ("# checked,by,me", "Skipped 1 comment, from line 20001."),
        ("a,b,class", "Skipped 1 repeated header, from line 20001."),
        (",,", None),
        (" , , ", None),
    ],
)
def test_a_line_that_is_not_data_is_noticed_far_down(intruder, note):
    text = lines()
    text.insert(20_000, intruder)
    table = parse_table("\n".join(text))
    assert_whole(table)
    assert table.notes == ((note,) if note else ())


@pytest.mark.parametrize("empty_rows", [0, 100_000])
def test_totals_below_a_long_table_are_skipped(empty_rows):
    table = parse_table("\n".join([*lines(), "Total,12.5,", *[",,"] * empty_rows]))
    assert_whole(table)
    assert f"from line {ROWS + 2}" in table.notes[0]


def test_a_quoted_line_end_far_down_stays_in_its_cell():
    text = lines()
    text[10_000] = '1.5,2.5,"dark\r\nred"'
    table = parse_table("\r\n".join(text))
    assert (table.rows, table.lines[-1]) == (ROWS, ROWS + 2)
    assert table.columns[2].cell(9_999) == "dark red"


def test_a_long_row_is_not_hidden_by_a_short_one_after_it():
    text = lines()
    text[20_000:20_002] = ["1,2,red,4", "1,2"]
    with pytest.raises(Problem, match="Line 20001 has 4 cells"):
        parse_table("\n".join(text))


@pytest.mark.parametrize("cell", ["", "NA", "nan", "1_0", "0x10", "oops", "inf"])
def test_a_cell_that_is_no_number_is_missing_far_down(cell):
    text = lines()
    text[20_000] = f"1.5,{cell},red"
    table = parse_table("\n".join(text))
    assert np.flatnonzero(table.columns[1].absent).tolist() == [19_999]


def test_an_accent_in_the_last_row_decides_the_encoding(tmp_path):
    (tmp_path / "t.csv").write_bytes("\n".join([*lines(), "1.5,2.5,grün"]).encode("cp1252"))
    assert "grün" in read_table(tmp_path / "t.csv").columns[2].labels


def test_progress_rises_in_small_steps_to_one():
    shares = []
    parse_table("\n".join(lines()), progress=shares.append)
    assert shares[-1] == 1
    assert 0 <= np.diff(shares).min() <= np.diff(shares).max() < 0.2


@pytest.mark.parametrize("share", [0, 0.3, 0.8])
def test_raising_from_progress_cancels_at_once(tmp_path, share):
    class Cancelled(Exception):
        pass

    late = []

    def progress(done):
        if done >= share:
            late.append(done)
            raise Cancelled

    (tmp_path / "t.csv").write_text("\n".join(lines()))
    with pytest.raises(Cancelled):
        read_table(tmp_path / "t.csv", progress=progress)
    assert len(late) == 1
    assert late[0] < 1


def test_a_table_over_the_limit_is_refused_before_its_rows_are_read():
    shares = []
    with pytest.raises(Problem, match=r"20,000,000 cells: with 20 columns, keep at most 1,000,000 rows"):
        parse_table(("1," * 19 + "1\n") * 1_050_000, progress=shares.append)
    assert max(shares) < 0.01


def test_the_limit_is_exact(monkeypatch):
    monkeypatch.setattr("cisim.data.tables.grid.MOST_CELLS", 3 * ROWS)
    assert parse_table("\n".join(lines())).rows == ROWS
    with pytest.raises(Problem, match="keep at most 30,000 rows"):
        parse_table("\n".join([*lines(), "1,2,red"]))


def test_too_many_columns_are_refused():
    with pytest.raises(Problem, match="50,001 columns"):
        parse_table(("1," * 50_000 + "1\n") * 2, options=ReadOptions(separator=","))
