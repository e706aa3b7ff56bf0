"""Figures, animations and sheets. SVG and PDF are judged by renderers that share no code with Qt."""

import csv
import io
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageSequence
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import cisim
from cisim.algorithms.registry import ENTRIES
from cisim.data.dataset import Dataset

WHOLE = "The whole tab"
RENDERERS = {
    "svg": lambda path: ["rsvg-convert", "--zoom=2", path],
    "pdf": lambda path: ["pdftoppm", "-r", "192", "-singlefile", path],
}
missing = [name for name in ("rsvg-convert", "pdftoppm") if shutil.which(name) is None]
needs_renderers = pytest.mark.skipif(bool(missing), reason=f"needs {missing}, from librsvg2-bin and poppler-utils")


def export(user, path, *entries):
    user.paths.append(path)
    user.menu("File", "Export", *entries)
    assert user.alert == ""
    return path


def go(user, position):
    user.tab.transport.seek(position)
    user.settle()


def shown(user, place):
    bar = user.tab.places[place].bar
    return bar.tabText(bar.currentIndex())


def read(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def worst_difference(first, second):
    """Out of 255, after a blur that forgives anti-aliasing but not a missing word, marker or line."""
    assert np.abs(np.subtract(first.size, second.size)).max() <= 2
    box = (0, 0, *(np.minimum(first.size, second.size) - 4))
    a, b = (image.convert("RGB").crop(box).reduce(4).filter(ImageFilter.GaussianBlur(2)) for image in (first, second))
    return np.abs(np.asarray(a, int) - np.asarray(b, int)).max()


def check_vectors(user, folder, subject):
    png = Image.open(export(user, folder / "a.png", subject, "PNG"))
    assert np.asarray(png.reduce(4)).std() > 5
    for kind, command in RENDERERS.items():
        path = export(user, folder / f"a.{kind}", subject, kind.upper())
        drawn = subprocess.run(command(path), capture_output=True, check=True)
        assert drawn.stderr == b""
        assert worst_difference(png, Image.open(io.BytesIO(drawn.stdout))) < 30, f"{subject} as {kind}"
    png.close()


def words(svg):
    root = ElementTree.parse(svg).getroot()
    assert root.find(".//{*}text") is None, "text would need the font"
    return [element.get("aria-label") for element in root.iterfind(".//*[@aria-label]")]


@needs_renderers
@pytest.mark.parametrize("id", ENTRIES)
def test_svg_and_pdf_of_every_tab_look_like_the_png(launch, tmp_path, id):
    user = launch(id)
    go(user, 40)
    check_vectors(user, tmp_path, WHOLE)


@needs_renderers
def test_a_plot_and_a_table_are_exported_alone_as_they_are_shown(launch, tmp_path):
    user = launch("perceptron")
    go(user, 9)
    check_vectors(user, tmp_path, shown(user, "main"))
    canvas = user.tab.places["main"].canvas
    canvas.grab().save(str(tmp_path / "screen.png"))
    with Image.open(tmp_path / "a.png") as png, Image.open(tmp_path / "screen.png") as screen:
        assert png.size == (2 * canvas.width(), 2 * canvas.height())
        assert worst_difference(png, screen.resize(png.size)) < 30

    user.click_tab(user.tab.places["lower"].bar, "Variables")
    check_vectors(user, tmp_path, "Variables")
    table = user.tab.places["lower"].picture
    assert {name for name, _ in table.rows} <= set(words(tmp_path / "a.svg"))
    assert len(read(export(user, tmp_path / "a.csv", "Variables", "This table"))) == len(table.rows) + 1


def test_a_right_click_copies_the_panel(launch):
    user = launch("perceptron")
    canvas = user.tab.places["main"].canvas
    QApplication.clipboard().clear()
    QApplication.sendEvent(canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(90, 90), QPoint(90, 90)))
    menu = QApplication.activePopupWidget()
    user.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert QApplication.clipboard().image().size() == 2 * canvas.size()


def test_sheets_hold_the_numbers_of_the_step_in_sight(launch, tmp_path):
    user = launch("mlp")
    go(user, 90)
    go(user, 50)
    run = cisim.start("mlp").step(50)
    header, *rows = read(export(user, tmp_path / "a.csv", "Iteration table"))
    assert header == list(run.curves)
    np.testing.assert_array_equal(
        [[float(c or "nan") for c in row] for row in rows], np.transpose([*run.curves.values()])
    )
    curves = read(export(user, tmp_path / "a.csv", "Curves"))
    assert [float(row[4]) for row in curves if row[1] == header[2]] == run.curves[header[2]].tolist()

    variables = read(export(user, tmp_path / "a.csv", "Weights"))
    for name, value in run.variables.items():
        assert [float(row[3]) for row in variables if row[0] == name] == value.ravel().tolist()
    header, *rows = read(export(user, tmp_path / "a.csv", "Predictions as"))
    assert header == ["x1", "x2", "class", "set", "prediction"]
    assert [row[4] for row in rows] == run.predict(run.data.X).tolist()
    assert [row[3] for row in rows].count("test") == 40

    (tmp_path / "new.csv").write_text("x2,x1\n0.1,0.2\nNA,1\n1,0\n")
    user.paths.append(tmp_path / "new.csv")
    first, last = run.predict([[0.2, 0.1], [0, 1]])
    rows = read(export(user, tmp_path / "a.csv", "Predictions for"))
    assert rows[1:] == [["0.2", "0.1", first], ["1.0", "", ""], ["0.0", "1.0", last]]


def test_markup_and_formulas_in_names_stay_text(launch, tmp_path):
    user = launch("perceptron")
    data = Dataset([[0, 0], [0, 1], [1, 0], [1, 1]], ["=1+1"] * 3 + ["<i>c</i>"], features=["<b>x</b>", "=2+2\x01"])
    user.tab.use_data(lambda: data, "names")
    go(user, 99)
    assert {"<b>x</b>", "=2+2", "=1+1", "<i>c</i>"} <= {
        w.strip() for w in words(export(user, tmp_path / "a.svg", WHOLE, "SVG"))
    }
    rows = read(export(user, tmp_path / "a.csv", "Predictions as"))
    assert (rows[0][:2], rows[1][2], rows[1][-1]) == (["<b>x</b>", "'=2+2\x01"], "'=1+1", "'=1+1")


def test_a_file_that_cannot_be_written_is_reported(launch, tmp_path):
    user = launch("perceptron")
    for entries in ((WHOLE, "PDF"), ("Weights",)):
        user.paths.append(tmp_path / "absent" / "a")
        user.menu("File", "Export", *entries)
        assert "Cannot write" in user.alert


def animator(user, subject, **fields):
    user.menu("File", "Export", subject, "Animated")
    dialog = user.window.menus.exporter.animator
    for name, text in fields.items():
        getattr(dialog, name).selectAll()
        QTest.keyClicks(getattr(dialog, name), text)
    return dialog


def test_an_animation_shows_its_range_and_leaves_the_run_where_it_was(launch, tmp_path):
    user = launch("mlp")
    go(user, 5)
    user.paths.append(tmp_path / "a.gif")
    user.click(animator(user, shown(user, "main"), first="10", last="310", frames="4", rate="5").start)
    user.tab.driver.redraw()
    user.settle()
    assert (user.snapshot.position, user.snapshot.end) == (5, 5)
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [(frame.convert("RGB"), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    assert [duration for _, duration in frames] == [200, 200, 200, 1500]
    go(user, 310)
    with Image.open(export(user, tmp_path / "a.png", shown(user, "main"), "PNG")) as png:
        first, last = (frames[i][0].crop((0, 0, png.width // 2, png.height // 2)).resize(png.size) for i in (0, -1))
        off = [np.abs(np.asarray(frame, int) - np.asarray(png.convert("RGB"), int)).mean() for frame in (first, last)]
    assert off[1] < off[0] / 2


def test_an_animation_by_phase_and_ranges_that_are_refused(launch, tmp_path):
    user = launch("perceptron")
    dialog = animator(user, WHOLE, first="1", last="0")
    user.click(dialog.start)
    assert "To step" in dialog.problem.text()
    user.click(dialog.cancel)
    dialog = animator(user, WHOLE, first="9999999")
    user.paths += [tmp_path / "a.gif"] * 2
    user.click(dialog.start)
    assert "The run ends at step" in dialog.problem.text() and not (tmp_path / "a.gif").exists()
    user.click(dialog.cancel)
    dialog = animator(user, WHOLE, first="1", last="1")
    user.choose(dialog.unit, "phase")
    user.click(dialog.start)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == len(cisim.start("perceptron").step().engine.moments())


@pytest.mark.parametrize("closing", [False, True])
def test_the_tab_works_during_an_animation_and_stopping_it_keeps_the_old_file(launch, tmp_path, closing):
    user, path = launch("mlp"), tmp_path / "out" / "a.gif"
    path.parent.mkdir()
    path.write_text("old")
    user.paths.append(path)
    dialog = animator(user, shown(user, "main"), last="900", frames="300")
    QTest.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    user.until(lambda: dialog.recording.job.share > 0)
    QTest.mouseClick(user.tab.transport.next, Qt.MouseButton.LeftButton)
    user.until(lambda: user.snapshot.position == 1 and dialog.activity.isVisible())
    if closing:
        user.window.close()
    else:
        user.click(dialog.cancel)
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]
