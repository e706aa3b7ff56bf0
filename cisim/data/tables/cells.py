"""What one cell says: a number, a date, nothing, or just text."""

import math
import re
import unicodedata

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "\\N"})
# These are gaps among numbers, but among labels "none" and "-" are labels.
_NO_NUMBER = re.compile(r"|[-–—.?*]+|n[./]?a\.?|nan|<na>|null|none|missing|\\n|#n/a|#[a-z/0]+[!?]|#name\?", re.I)

_CURRENCY = r"(?:R\$|US\$|[$€£¥₹₩₺₽]|zł)"
_DRESSED = re.compile(rf"([-+]?)\s*{_CURRENCY}?\s*([-+]?)([\d.,][\d.,'’\s]*?)([ed][-+]?\d+)?\s*(%|{_CURRENCY})?", re.I)
# The second form of grouping is the Indian one: 12,34,567.
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?"),
}
_NOT_DIGIT = re.compile(r"\D")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d)|\d{4}[-/](?:0[1-9]|1[0-2])|\d{4}年\d\d?月\d\d?日"
    rf"|(?:\d\d?\.?[- ])?{_MONTH},?[- ]\d{{2,4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(rf"(?:[a-z]{{3,9}}, )?(?:{_DAY})(?:(?:t|,? ){_TIME})?|{_TIME}", re.I)

_LONGEST_VALUE = 400  # Longer cells are prose, and the patterns need not be tried on them.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
_PLAIN_SIGNS = str.maketrans("−–－＋．，％", "---+.,%")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def number(cell: str, decimal: str) -> float | None:
    """The value of a cell as people write numbers: `−1 234,5`, `$1,200`, `(35)`, `12%`. None if it is not one."""
    if len(cell) > _LONGEST_VALUE:
        return None
    text = tidy(cell).translate(_PLAIN_SIGNS)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    dressed = _DRESSED.fullmatch(text)
    if not dressed:
        return None
    sign, inner_sign, digits, exponent, suffix = dressed.groups("")
    parts = _DIGITS[decimal].fullmatch(digits)
    if not parts or not any(parts.groups()) or (sign and inner_sign):
        return None
    whole, fraction = parts.groups("")
    if exponent and whole and not whole.isdigit():
        return None
    power = int(exponent[1:] or 0) - (2 if suffix == "%" else 0)
    return float(f"{sign}{inner_sign}{_NOT_DIGIT.sub('', whole)}.{fraction}e{power}")


def any_number(cell: str) -> float | None:
    """The value of a cell under whichever decimal mark makes it a number."""
    value = number(cell, ".")
    return number(cell, ",") if value is None else value


def is_gap(cell: str) -> bool:
    """Whether a cell among numbers says that there is no value."""
    return bool(_NO_NUMBER.fullmatch(tidy(cell)))


def is_date(cell: str) -> bool:
    return len(cell) <= _LONGEST_VALUE and bool(_DATE.fullmatch(cell.strip()))


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as the name of a column seldom is."""
    return any_number(cell) is not None or is_date(cell)


def tidy(cell: str) -> str:
    """A cell without stray or invisible spaces."""
    return " ".join((cell if cell.isascii() else unicodedata.normalize("NFC", cell.translate(_INVISIBLE))).split())


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet, or this reader, would take a text for something else."""
    if text.startswith((*FORMULA_STARTS, "'", "#", "%", "//")) or text != tidy(text) or text in MISSING:
        return True
    return is_value(text) or text.lower() in ("inf", "infinity")


def is_guarded(cell: str) -> bool:
    """Whether a cell starts with the apostrophe that, in spreadsheets, means "the rest is text as it stands"."""
    return cell.startswith("'") and (not cell.endswith("'") or needs_guard(cell[1:]))


def text_of(cell: str) -> str:
    """The name or label that a cell holds."""
    if is_guarded(cell):
        return cell[1:]
    text = tidy(cell)
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text


def spelled(value: float) -> str:
    """The shortest text that reads back as `value`; nothing for a missing one."""
    return "" if math.isnan(value) else repr(value).removesuffix(".0")
