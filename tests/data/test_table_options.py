"""What is detected about a table, and choosing it instead."""

import zipfile

import pytest

from cisim.data.tables import ReadOptions, parse_table, read_table
from cisim.errors import Problem

WORDS = [
    ("cp1252", "ação;preço;região", "São Paulo", "Não"),
    ("cp1252", "Temperatura;Precipitação (mm);Média", "sim", "nao"),
    ("cp1252", "longueur;largeur;espèce", "élevé", "faible"),
    ("cp1252", "durée;âge;prénom", "Hélène", "François"),
    ("cp1252", "Größe;Höhe;Klasse", "groß", "klein"),
    ("cp1252", "año;tamaño;clase", "niño", "señora"),
    ("cp1252", "højde;vægt;år", "blå", "rød"),
    ("cp1252", "size (m²);price (€);class", "it’s", "other"),
    ("cp1250", "długość;szerokość;gatunek", "żółty", "zieleń"),
    ("cp1250", "wiek;dochód;klasa", "mały", "duży"),
    ("cp1250", "výška;šířka;třída", "červená", "žlutá"),
    ("cp1251", "длина;ширина;класс", "красный", "синий"),
    ("cp1253", "μήκος;πλάτος;κλάση", "κόκκινο", "μπλε"),
    ("cp1254", "uzunluk;genişlik;sınıf", "kırmızı", "yeşil"),
    ("cp1256", "الطول;العرض;الفئة", "أحمر", "أزرق"),
    ("cp932", "長さ;幅;クラス", "あやめ", "さくら"),
    ("gb18030", "长度;宽度;类别", "红色", "蓝色"),
    ("cp949", "길이;너비;분류", "빨강", "파랑"),
]


def written(folder, encoding, header, *labels):
    rows = [f"{i}.5;{i % 7}.25;{labels[i % 2]}" for i in range(12)]
    (folder / "t.csv").write_bytes("\r\n".join([header, *rows, ""]).encode(encoding))
    return folder / "t.csv"


def assert_reads(table, header, *labels):
    assert [column.name for column in table.columns] == header.split(";")
    assert set(table.columns[2].labels) == set(labels)


@pytest.mark.parametrize("sample", WORDS, ids=[sample[0] for sample in WORDS])
def test_a_windows_code_page_is_detected_and_named(tmp_path, sample):
    table = read_table(written(tmp_path, *sample))
    assert_reads(table, *sample[1:])
    assert f"read as {sample[0]}" in table.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_detected_without_a_note(tmp_path, encoding):
    plain = [("", "a;b;class", label, "other") for label in ("Iris-setosa", "é", "°", "Седе Зегоде")]
    for _, *words in WORDS + plain:
        table = read_table(written(tmp_path, encoding, *words))
        assert_reads(table, *words)
        assert not table.notes


def test_a_chosen_encoding_is_used(tmp_path):
    words = ("длина;ширина;класс", "да", "нет")
    table = read_table(written(tmp_path, "koi8-r", *words), ReadOptions(encoding="koi8-r"))
    assert_reads(table, *words)
    assert not table.notes


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-8", "not utf-8 text"), ("klingon", "no encoding"), ("hex", "no")]
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, cause):
    with pytest.raises(Problem, match=cause):
        read_table(written(tmp_path, *WORDS[0]), ReadOptions(encoding=encoding))


def test_the_end_mark_of_dos_is_not_binary(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a,b\r\n1,2\r\n3,4\r\n\x1a")
    assert read_table(tmp_path / "t.csv").columns[1].mean == 3


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(range(256)) * 4])
def test_a_binary_file_is_refused(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(Problem, match="not a table"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("text", "chosen", "names", "means"),
    [
        ("a:b\n1:2\n3:4\n", {"separator": ":"}, ["a", "b"], [2, 3]),
        ("height\n1,75\n1,25\n", {"separator": ";"}, ["height"], [1.5]),
        ("a\tb\n1,250\t1\n2,750\t2\n", {"decimal": ","}, ["a", "b"], [2, 1.5]),
        ("a\tb\n1,250\t1\n2,750\t2\n", {"decimal": "."}, ["a", "b"], [2000, 1.5]),
        ("10,20\n1,2\n3,4\n", {"header": True}, ["10", "20"], [2, 3]),
        ("0,1,2\n0.5,1.5,2.5\n1.0,0.5,1.5\n", {"header": False}, ["column 1", "column 2", "column 3"], [0.5, 1, 2]),
    ],
)
def test_a_choice_overrides_detection(text, chosen, names, means):
    table = parse_table(text, options=ReadOptions(**chosen))
    assert [(column.name, column.mean) for column in table.columns] == list(zip(names, means, strict=True))
    assert chosen.items() <= vars(table.options).items()


@pytest.mark.parametrize("chosen", [{"separator": "ab"}, {"separator": '"'}, {"separator": ""}, {"decimal": ";"}])
def test_an_impossible_choice_is_refused(chosen):
    with pytest.raises(Problem, match="must be"):
        ReadOptions(**chosen)


def write_workbook(path, sheets):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationship Id="{0}" Target="{1}" Type="' + kinds + '/{2}"/>'
    with zipfile.ZipFile(path, "w") as book:
        root = link.format("r", "xl/workbook.xml", "officeDocument")
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        names = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="r"><sheets>{names}</sheets></workbook>')
        links = "".join(link.format(name, f"worksheets/{name}.xml", "worksheet") for name in sheets)
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, rows in sheets.items():
            cells = "".join(
                f'<row><c r="A{i}"><v>{a}</v></c><c r="B{i}"><v>{b}</v></c></row>' for i, (a, b) in enumerate(rows, 1)
            )
            book.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>")


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(tmp_path):
    path = tmp_path / "t.xlsx"
    write_workbook(path, {"Cover": [], "Train": [(1, 2), (3, 4)], "Test": [(5, 6), (7, 8)]})
    table = read_table(path)
    assert (table.options.sheet, table.sheets, table.columns[0].mean) == ("Train", ("Cover", "Train", "Test"), 2)
    assert read_table(path, ReadOptions(sheet="Test")).columns[0].mean == 6
    with pytest.raises(Problem, match="Did you mean 'Test'"):
        read_table(path, ReadOptions(sheet="Tests"))
