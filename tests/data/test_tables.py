import csv
import zipfile

import numpy as np
import pytest

from cisim.data.dataset import Dataset
from cisim.data.tables import inputs_for, parse_table, read_table, write_csv, write_dataset
from cisim.errors import Problem
from tests.shared_data import shared


def test_real_files_read_as_expected():
    for expected in csv.DictReader(shared("tables", "expected.csv").read_text().splitlines()):
        table = read_table(shared("tables", expected["file"]))
        assert (table.rows, len(table.columns)) == (int(expected["rows"]), int(expected["columns"]))
        assert table.default_target == (int(expected["target_column"]) - 1 if expected["target_column"] else None)
        assert sum(column.missing for column in table.columns) == int(expected["missing_cells"])
        mean = table.columns[int(expected["first_numeric_feature_column"]) - 1].mean
        assert mean == pytest.approx(float(expected["first_numeric_feature_mean"]), abs=1e-6)
        if expected["n_classes"]:
            assert len(table.default_dataset().classes) == int(expected["n_classes"])


@pytest.mark.parametrize(
    "text",
    [
        "a;b;c\r\n1,5;−2;yes\r\n2,5;1.000,0;no\r\n3,5;4;yes \r\n",
        "sep=;\nSurvey;;\n\na;b;c;\n1.5;-2;yes;\n2.5;1000;no;\n3.5;4;YES;\nTotal;1002;;\n",
        '"a" "b" "c"\n"1" 1.5 -2 "yes"\n"2" 2.5 1000 "no"\n"3" 3.5 4 "yes"\n',
        ',a,b,c\n0,1.5,-2,yes\n1,2.5,"1,000",no\n2,3.5,4,yes\n',
        "# a b c\n1.5 -2 yes\n# checked\n2.5 1e3 no\n3.5 4 yes\n",
        "@relation r\n@attribute a real\n@attribute b real\n@attribute c {yes,no}\n@data\n"
        "{0 1.5,1 -2}\n2.5, 1000, 'no'\n3.5,4,yes\n",
    ],
)
def test_ways_of_saving_give_one_dataset(text):
    data = parse_table(text).default_dataset()
    assert data.features == ("a", "b")
    assert data.X.tolist() == [[1.5, -2], [2.5, 1000], [3.5, 4]]
    assert data.y.tolist() == ["yes", "no", "yes"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3 has 3 cells"),
        ('a,b\n1,2\n3,4\n5,"x\n6,7\n', "Line 4 opens a quote"),
        ("a\tb\n1,234\t1\n2,500\t2\n", "decimal mark"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "2 names"),
    ],
)
def test_unclear_text_is_refused_with_the_cause(text, cause):
    with pytest.raises(Problem, match=cause):
        parse_table(text)


@pytest.mark.parametrize("label", ["Tië Väbî-Foçläfö", "Седе Зегоде", "闭嫉病番"])
def test_utf8_labels_are_kept(tmp_path, label):
    (tmp_path / "t.csv").write_text("a,class\n" + f"1.5,{label}\n2.5,other\n" * 20, encoding="utf-8")
    assert label in read_table(tmp_path / "t.csv").default_dataset().classes


def test_a_sheet_with_a_far_stray_cell_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as book:
        book.writestr(
            "_rels/.rels",
            '<Relationships><Relationship Id="r" Target="xl/workbook.xml" Type="http://schemas.openxmlformats.org/'
            'officeDocument/2006/relationships/officeDocument"/></Relationships>',
        )
        book.writestr("xl/workbook.xml", '<workbook xmlns:r="r"><sheets><sheet name="S" r:id="a"/></sheets></workbook>')
        book.writestr(
            "xl/_rels/workbook.xml.rels",
            '<Relationships><Relationship Id="a" Target="worksheets/s.xml" Type="http://schemas.openxmlformats.org/'
            'officeDocument/2006/relationships/worksheet"/></Relationships>',
        )
        rows = '<row><c r="A1"><v>1</v></c></row><row><c r="Z1000000"><v>1</v></c></row>'
        book.writestr("xl/worksheets/s.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    with pytest.raises(Problem, match="A1 to Z1000000"):
        read_table(tmp_path / "t.xlsx")


def test_inputs_are_matched_by_name_or_position():
    data = parse_table("size,isle,class\n1.5,p,a\n2.5,q,b\n3.5,p,a\n").default_dataset()
    for text in ("Isle,size\nq,7.5\np,\n", "7.5,q,b\n?,p,a\n"):
        np.testing.assert_array_equal(inputs_for(parse_table(text), data), [[7.5, 0, 1], [np.nan, 1, 0]])
    with pytest.raises(Problem, match="no column 'isle'"):
        inputs_for(parse_table("size,w\n1,2\n"), data)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", ["=1+1", "b"], [["@x", -0.1]])
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "'=1+1,b\n'@x,-0.1\n"


@pytest.mark.parametrize("seed", range(40))
def test_a_saved_dataset_reads_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    words = ["=1+1", "NA", "a", "A", " b", "1", "x,y", 'q"', "id", "class", "-", "é", "# c"]
    names = rng.permutation(words).tolist()
    y = [rng.choice(words, 12), rng.integers(0, 3, 12), rng.normal(size=12), rng.random(12) > 0.5, None][seed % 5]
    data = Dataset(rng.normal(size=(12, 3)), y, features=names[:3], target=names[3])
    write_dataset(tmp_path / "t.csv", data)
    read = read_table(tmp_path / "t.csv").default_dataset()
    assert (read.features, read.target, read.classes) == (data.features, data.target, data.classes)
    np.testing.assert_array_equal(read.X, data.X)
    np.testing.assert_array_equal(read.y, data.y)
