"""The look of the widgets: fonts, the palette and the style sheet, in light and dark."""

import html
from functools import cache

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from cisim.files import resource
from cisim.ui.plots.colours import LIGHT, Theme

GAP = 8
"""The spacing scale: margins are this, or half of it."""

_current = LIGHT


def current() -> Theme:
    return _current


def as_text(text: str) -> str:
    """Users' text for a place where Qt would read markup, such as a tooltip."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


@cache
def _load_fonts() -> None:
    for path in sorted(resource("fonts").glob("*.?tf")):
        QFontDatabase.addApplicationFont(str(path))


@cache
def font(size: int = 13, bold: bool = False) -> QFont:
    """Inter, with DejaVu Sans for the mathematical signs that it lacks."""
    _load_fonts()
    chosen = QFont(["Inter", "DejaVu Sans"])
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    chosen.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return chosen


def apply(theme: Theme) -> None:
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if theme is _current and app.styleSheet():
        return
    _current = theme
    if not app.styleSheet():
        app.setStyle("Fusion")
        app.setFont(font())
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.field), QColor(theme.window))
    for colour, roles in [
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.field, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.muted, (role.PlaceholderText,)),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    app.setPalette(palette)
    app.setStyleSheet(_sheet(theme))


def _sheet(t: Theme) -> str:
    arrow = resource("icons", "chevron.svg").as_posix()
    tick = resource("icons", "tick.svg").as_posix()
    return f"""
    QMenuBar {{ background: {t.paper}; padding-left: 4px; }}
    QMenuBar::item {{ padding: 3px 9px; background: transparent; border-radius: 4px; }}
    QMenuBar::item:selected {{ background: {t.tint}; }}
    QMenu {{ background: {t.paper}; border: 1px solid {t.border}; padding: 4px; }}
    QMenu::item {{ padding: 5px 22px 5px 14px; border-radius: 4px; }}
    QMenu::item:selected {{ background: {t.tint}; color: {t.ink}; }}
    QMenu::item:disabled {{ color: {t.faint}; }}
    QMenu::separator {{ height: 1px; background: {t.border}; margin: 4px 8px; }}
    QToolTip {{ background: {t.paper}; color: {t.ink}; border: 1px solid {t.border}; padding: 4px; }}

    #card {{ background: {t.paper}; border: 1px solid {t.border}; border-radius: 8px; }}
    #banner {{ background: {t.tint}; border-radius: 8px; }}
    #strip {{ background: {t.paper}; border-bottom: 1px solid {t.border}; }}
    #heading {{ color: {t.muted}; font-size: 11px; font-weight: 600; }}
    #small {{ color: {t.muted}; font-size: 12px; }}
    #bad {{ color: {t.bad}; }}
    #good {{ color: {t.good}; }}
    QScrollArea, QScrollArea > QWidget > QWidget {{ background: transparent; border: none; }}
    QSplitter::handle {{ background: transparent; }}

    QTabBar::tab {{ background: transparent; color: {t.muted}; border: none; }}
    QTabBar::tab:hover {{ color: {t.ink}; }}
    QTabBar#families::tab {{ padding: 5px 13px; font-weight: 600; border-bottom: 2px solid transparent; }}
    QTabBar#families::tab:selected {{ color: {t.accent}; border-color: {t.accent}; }}
    QTabBar#algorithms::tab {{ padding: 4px 12px; margin-right: 4px; border-radius: 6px; }}
    QTabBar#algorithms::tab:selected {{ background: {t.accent}; color: {t.paper}; }}
    QTabBar#panels::tab {{ padding: 3px 7px; font-size: 12px; border-radius: 5px; }}
    QTabBar#panels::tab:selected {{ background: {t.tint}; color: {t.accent}; }}
    QTabBar::tab:selected:focus {{ text-decoration: underline; }}
    QTabBar QToolButton {{ background: {t.paper}; }}

    QPushButton {{ background: {t.field}; border: 1px solid {t.border}; border-radius: 6px; padding: 4px 10px; }}
    QPushButton:hover, QPushButton:focus {{ border-color: {t.accent}; }}
    QPushButton:pressed {{ background: {t.tint}; }}
    QPushButton#primary {{ background: {t.accent}; border-color: {t.accent}; color: {t.paper}; font-weight: 600; }}
    QPushButton#primary:focus {{ border-color: {t.ink}; }}
    QPushButton#next {{ background: {t.tint}; border-color: {t.accent}; color: {t.accent}; font-weight: 600; }}
    QPushButton:disabled, QPushButton#next:disabled, QPushButton#primary:disabled {{
        background: {t.field}; border-color: {t.border}; color: {t.faint}; }}
    QPushButton::menu-indicator {{ image: url("{arrow}"); subcontrol-position: right center; right: 6px; }}
    QToolButton {{ background: transparent; border: 1px solid transparent; border-radius: 5px; padding: 1px 3px; }}
    QToolButton:hover, QToolButton:focus {{ border-color: {t.accent}; }}
    QToolButton:checked {{ background: {t.tint}; }}
    QToolButton#link {{ color: {t.accent}; font-size: 12px; background: transparent; }}
    QToolButton::menu-indicator {{ image: none; }}

    QLineEdit, QComboBox, QPlainTextEdit {{
        background: {t.field}; border: 1px solid {t.border}; border-radius: 5px; padding: 2px 5px; }}
    QLineEdit:focus, QComboBox:focus {{ border-color: {t.accent}; }}
    QLineEdit[wrong="true"] {{ border-color: {t.bad}; color: {t.bad}; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down {{ border: none; width: 16px; }}
    QComboBox::down-arrow {{ image: url("{arrow}"); }}
    QComboBox QAbstractItemView {{ background: {t.paper}; border: 1px solid {t.border}; outline: none; }}
    QCheckBox::indicator {{ width: 14px; height: 14px; border: 1px solid {t.faint}; border-radius: 4px; }}
    QCheckBox::indicator:checked {{ background: #3f6fe4; border-color: #3f6fe4; image: url("{tick}"); }}
    QCheckBox::indicator:focus {{ border-color: {t.ink}; }}
    QSlider {{ min-height: 16px; }}
    QSlider::groove:horizontal {{ height: 4px; background: {t.border}; border-radius: 2px; }}
    QSlider::sub-page:horizontal {{ background: {t.accent}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {t.accent}; width: 12px; margin: -4px 0; border-radius: 6px; }}
    QSlider::handle:horizontal:focus {{ background: {t.ink}; }}
    QProgressBar {{ background: {t.border}; border: none; border-radius: 3px; max-height: 6px; }}
    QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}

    QTableView {{ background: {t.paper}; border: none; gridline-color: {t.grid}; font-size: 12px; }}
    QHeaderView {{ background: {t.paper}; }}
    QHeaderView::section, QTableCornerButton::section {{
        background: {t.paper}; color: {t.muted}; border: none; border-bottom: 1px solid {t.border};
        padding: 2px 4px; font-size: 12px; }}
    QScrollBar {{ background: transparent; }}
    QScrollBar:vertical {{ width: 8px; }}
    QScrollBar:horizontal {{ height: 8px; }}
    QScrollBar::handle {{ background: {t.faint}; border-radius: 3px; margin: 1px; min-height: 20px; min-width: 20px; }}
    QScrollBar::handle:vertical {{ min-width: 0; }}
    QScrollBar::handle:horizontal {{ min-height: 0; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
    """
