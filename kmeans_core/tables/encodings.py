"""Bytes to text."""

import codecs
from dataclasses import dataclass

import chardet

from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count

_LIKELY = {
    "utf-8": "Unicode", "utf-8-sig": "Unicode with a mark", "utf-16": "Unicode",
    "utf-16-le": "Unicode", "utf-16-be": "Unicode", "utf-32": "Unicode", "cp1252": "Western",
    "cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish",
    "cp1255": "Hebrew", "cp1256": "Arabic", "cp1257": "Baltic", "cp1258": "Vietnamese",
    "cp874": "Thai", "cp932": "Japanese", "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese, Big5", "cp949": "Korean",
}  # fmt: skip
_RARE = {
    "mac-roman": "Western, old Mac", "cp437": "DOS", "cp850": "Western, DOS",
    "cp852": "Central European, DOS", "cp866": "Cyrillic, DOS", "koi8-r": "Russian",
    "koi8-u": "Ukrainian", "euc_jis_2004": "Japanese, EUC", "iso8859-2": "Central European",
    "iso8859-5": "Cyrillic", "iso8859-6": "Arabic", "iso8859-7": "Greek", "iso8859-8": "Hebrew",
    "iso8859-13": "Baltic", "iso8859-15": "Western",
}  # fmt: skip
ENCODINGS = {name: f"{script} ({name})" for name, script in (_LIKELY | _RARE).items()}

NOT_A_TABLE = (
    "This file is not a table. Upload CSV, text in columns, Excel, ODS, Parquet, JSON, SPSS or "
    "Stata; most programs offer one of these under Save as or Export."
)

_BLOCK = 500_000


@dataclass(frozen=True, eq=False)
class Decoded:
    text: bytes  # as UTF-8
    encoding: str
    notices: tuple[Notice, ...]


def _telling_part(data: bytes) -> bytes:
    """The file from just before its first letter beyond ASCII; what comes earlier says nothing."""
    for start in range(0, len(data), _BLOCK):
        if not data[start : start + _BLOCK].isascii():
            return data[start : start + 2 * _BLOCK]
    return data[:_BLOCK]


def decode(data: bytes, encoding: str | None) -> Decoded:
    if encoding is None:
        found = chardet.detect(
            _telling_part(data),
            max_bytes=2 * _BLOCK,
            include_encodings=["ascii", *_LIKELY],
            compat_names=False,
        )
        if found["encoding"] is None:
            raise InputError(f"{NOT_A_TABLE} If it is text after all, choose its encoding.")
        encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    try:
        text = data.decode(encoding, errors="replace")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"There is no text encoding “{encoding}”. Choose another.") from error
    notices = []
    if not encoding.startswith("utf-8"):
        said = f"The text is read as {ENCODINGS.get(encoding, encoding)}."
        notices.append(Notice("encoding", f"{said} If letters look wrong, change the encoding."))
    if damaged := text.count("\ufffd"):
        notices.append(Notice("damaged", f"Damaged, and shown as �: {count(damaged, 'letter')}."))
    utf8 = data if encoding == "utf-8" and not damaged else text.encode(errors="replace")
    return Decoded(utf8.removeprefix(codecs.BOM_UTF8), encoding, tuple(notices))
