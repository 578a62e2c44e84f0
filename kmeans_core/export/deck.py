"""`Deck`: a 16:9 presentation whose text sits in real placeholders, and is sized to fit them."""

import io
import re
from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from math import ceil
from typing import Any
from unicodedata import east_asian_width

from lxml import etree
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.shapes.placeholder import ChartPlaceholder, TablePlaceholder
from pptx.util import Inches, Pt

from kmeans_core.base.palette import color
from kmeans_core.base.wording import cut_at_a_word

OPENING, ONE_PART, TWO_PARTS = 0, 1, 3  # among the layouts of python-pptx's own template

_WIDTH, _HEIGHT, _MARGIN = 13.333, 7.5, 0.6  # inches
_INNER = _WIDTH - 2 * _MARGIN
_TITLE, _TOP, _BODY = (_MARGIN, 0.35, _INNER, 1.15), 1.6, 5.3
_PLACES = {  # left, top, width and height of each placeholder
    OPENING: [(_MARGIN, 1.0, _INNER, 1.9), (_MARGIN, 3.1, _INNER, 3.4)],
    ONE_PART: [_TITLE, (_MARGIN, _TOP, _INNER, _BODY)],
    TWO_PARTS: [_TITLE, (_MARGIN, _TOP, 4.4, _BODY), (_MARGIN + 4.6, _TOP, _INNER - 4.6, _BODY)],
}
_TITLE_SIZE, _BODY_SIZE, _SMALLEST = 28, 18, 11  # points
_OPENING_SIZES = 40, 24
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # Office's "No Style, No Grid"
_CONTROL_SIGNS = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# The library that writes a chart's workbook would make these a formula, a link or markup.
_NOT_TAKEN_AS_TEXT = re.compile(r"^(?=[={<]|\w+:\S)")


def _clean(text: str) -> str:
    return _CONTROL_SIGNS.sub(" ", text)


def _ems(text: str) -> float:
    """About how wide a text is, with room for a wider font and for ragged ends of lines."""
    return sum(
        1.05 if east_asian_width(c) in "WF" else (0.74 if c.isupper() else 0.55) + 0.1 * (c > "ÿ")
        for c in text
    )


def _lines(text: str, inches: float, size: int) -> int:
    return max(1, ceil(_ems(text) * size / (72 * (inches - 0.2))))


def fitted(text: str, inches: float, size: int, lines: int) -> str:
    while _lines(text, inches, size) > lines and len(text) > 4:
        text = cut_at_a_word(text, int(0.93 * len(text)))
    return text


class Deck:
    def __init__(self, title: str) -> None:
        self.file: Any = Presentation()
        self.file.slide_width, self.file.slide_height = Inches(_WIDTH), Inches(_HEIGHT)
        about = self.file.core_properties
        about.title, about.last_modified_by, about.comments = _clean(title)[:255], "", ""
        about.created = about.modified = datetime.now(UTC)
        self._lay_out_master()
        self._color_theme()

    def _color_theme(self) -> None:
        """The clusters' colors become the theme's accents, and a band heads each slide."""
        master = self.file.slide_master
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        tree = parse_xml(theme.blob)
        for place in range(6):
            next(tree.iter(qn(f"a:accent{place + 1}")))[0].set("val", color(place)[1:].upper())
        theme._blob = etree.tostring(tree, encoding="UTF-8", standalone=True)
        band = master.shapes._spTree.add_autoshape(
            90, "Band", "rect", 0, 0, Inches(_WIDTH), Inches(0.14)
        )
        band.spPr.append(
            parse_xml(f'<a:solidFill {nsdecls("a")}><a:schemeClr val="accent1"/></a:solidFill>')
        )
        band.remove(band.find(qn("p:style")))

    def _lay_out_master(self) -> None:
        """Sizes and places are set here and not on the slides, so that a theme can replace them."""
        master, layouts = self.file.slide_master, [*self.file.slide_layouts]
        self.layouts = {place: layouts[place] for place in _PLACES}
        for layout in (each for each in layouts if each not in self.layouts.values()):
            self.file.slide_layouts.remove(layout)
        for owner, places in (
            (master, _PLACES[ONE_PART]),
            *((layouts[i], p) for i, p in _PLACES.items()),
        ):
            for shape, place in zip(owner.placeholders, places, strict=False):
                shape.left, shape.top, shape.width, shape.height = map(Inches, place)
                for style in shape.element.iter(qn("a:lstStyle")):
                    style.clear()
        for shape, size in zip(self.layouts[OPENING].placeholders, _OPENING_SIZES, strict=False):
            style = f'<a:lvl1pPr {nsdecls("a")}><a:defRPr sz="{100 * size}"/></a:lvl1pPr>'
            next(shape.element.iter(qn("a:lstStyle"))).append(parse_xml(style))
        for footer in [*master.placeholders][2:]:
            left, width = (round(size * _WIDTH / 10) for size in (footer.left, footer.width))
            footer.left, footer.top, footer.width, footer.height = (
                left,
                Inches(7),
                width,
                Inches(0.35),
            )
        [title], [body] = (
            master.element.xpath(f"//p:{s}Style/a:lvl1pPr") for s in ("title", "body")
        )
        title.set("algn", "l")
        title.find(qn("a:defRPr")).attrib.update({"sz": str(100 * _TITLE_SIZE), "b": "1"})
        body.attrib.update({"marL": "0", "indent": "0"})
        body.find(qn("a:defRPr")).set("sz", str(100 * _BODY_SIZE))
        body.find(qn("a:spcBef"))[0].set("val", "60000")
        body.replace(body.find(qn("a:buChar")), parse_xml(f"<a:buNone {nsdecls('a')}/>"))

    def open_with(self, title: str, paragraphs: Sequence[str]) -> None:
        shapes = self.file.slides.add_slide(self.layouts[OPENING]).placeholders
        for shape, texts, size in zip(shapes, ([title], paragraphs), _OPENING_SIZES, strict=True):
            self.write(shape, texts, size)

    def add(self, layout: int, title: str) -> list[Any]:
        """Returns the slide's other placeholders."""
        slide = self.file.slides.add_slide(self.layouts[layout])
        heading, *others = slide.placeholders
        self.write(heading, [title], _TITLE_SIZE)
        for shape in self.layouts[layout].placeholders:
            if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
                number = deepcopy(shape.element)
                number.nvSpPr.cNvPr.set("id", "99")
                slide.shapes.element.append(number)
        return [*others]

    def write(self, shape: Any, paragraphs: Sequence[str], usual: int = _BODY_SIZE) -> None:
        """Smaller only if it has to be. What still does not fit is cut, and goes to the notes."""
        texts = [_clean(text) for text in paragraphs if text]
        inches, room = shape.width.inches, shape.height.pt - 8

        def height(size: int) -> float:
            return sum(size * (1.2 * _lines(t, inches, size) + 0.6) for t in texts) - 0.6 * size

        size = next((s for s in range(usual, _SMALLEST, -1) if height(s) <= room), _SMALLEST)
        if height(size) > room:
            shape.part.slide.notes_slide.notes_text_frame.text = "\n".join(texts)
        while height(size) > room:
            longest = max(range(len(texts)), key=lambda place: len(texts[place]))
            texts[longest] = cut_at_a_word(texts[longest], int(0.9 * len(texts[longest])))
        shape.text_frame.text = "\n".join(texts)
        for paragraph in shape.text_frame.paragraphs if size < usual else ():
            for run in paragraph.runs:
                run.font.size = Pt(size)

    def bar_chart(
        self, shape: Any, name: str, bars: Sequence[tuple[str, float | None, str]], form: str
    ) -> Any:
        """Each bar is its label, value and color. `form` is the number format of the values."""
        size = 14 if len(bars) <= 7 else 11
        labels = (
            fitted(
                _clean(label),
                3.6 if len(bars) <= 7 else 4.2,
                size,
                3 if len(bars) <= 5 else 2 if len(bars) <= 7 else 1,
            )
            for label, _, _ in bars
        )
        data: Any = CategoryChartData(number_format=form)
        data.categories = [_NOT_TAKEN_AS_TEXT.sub("\u2060", label) for label in labels]
        data.add_series(_NOT_TAKEN_AS_TEXT.sub("\u2060", _clean(name)), [v for _, v, _ in bars])
        holder: Any = ChartPlaceholder(shape.element, shape._parent)
        frame = holder.insert_chart(XL_CHART_TYPE.BAR_CLUSTERED, data)
        frame._element.nvGraphicFramePr.cNvPr.set("descr", _clean(name))
        chart = frame.chart
        chart.has_legend, chart.has_title, chart.font.size = False, True, Pt(size)
        chart.chart_title.text_frame.text = fitted(_clean(name), frame.width.inches, 14, 2)
        chart.chart_title.text_frame.paragraphs[0].runs[0].font.size = Pt(14)
        chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
        names = chart.category_axis
        names.reverse_order, names.tick_label_position = True, XL_TICK_LABEL_POSITION.LOW
        names.major_tick_mark = XL_TICK_MARK.NONE
        every_label = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="1"/>')
        names._element.find(qn("c:lblOffset")).addnext(every_label)
        [plot] = chart.plots
        plot.gap_width, plot.vary_by_categories, plot.has_data_labels = (
            max(60, 500 // len(bars) - 60),
            False,
            True,
        )
        plot.data_labels.show_value, plot.data_labels.number_format = True, form
        [series] = plot.series
        series.invert_if_negative = False
        for point, (_, _, shade) in zip(series.points, bars, strict=True):
            _fill(point.format, shade)
        for point in series._element.findall(qn("c:dPt")):  # Or PowerPoint paints those white.
            point.insert(1, parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
        return chart

    def table(self, shape: Any, rows: Sequence[Sequence[str]], colors: Sequence[str]) -> None:
        """The first row is the heads. A narrow column before the names has the others' colors."""
        total, count = shape.width.inches, len(rows[0])
        widths = [0.15, 3.9, *[(total - 4.05) / (count - 1)] * (count - 1)]
        size = 14 if len(rows) <= 7 else 11
        head = 3 * 1.2 * size / 72 + 0.06
        height = min((shape.height.inches - head) / (len(rows) - 1), 0.8)
        holder: Any = TablePlaceholder(shape.element, shape._parent)
        table = holder.insert_table(len(rows), count + 1).table
        table._tbl.tblPr[0].text = _PLAIN_TABLE
        table.horz_banding = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Inches(width)
        for place, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
            row.height = Inches(height if place else head)
            lines = max(1, int((row.height.pt - 2) / (1.2 * size)))
            for column, (cell, text) in enumerate(zip(row.cells, ["", *texts], strict=True)):
                cell.text = fitted(_clean(text), widths[column], size, lines) if text else ""
                cell.margin_top = cell.margin_bottom = 0
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                [paragraph] = cell.text_frame.paragraphs
                paragraph.alignment = PP_ALIGN.RIGHT if column > 1 else PP_ALIGN.LEFT
                for font in paragraph.font, *(run.font for run in paragraph.runs):
                    font.size, font.bold = Pt(size), place == 0
                    font.color.theme_color = MSO_THEME_COLOR.TEXT_1
                if place and not column:
                    _fill(cell, colors[place - 1])
                elif place % 2:
                    cell.fill.solid()
                    cell.fill.fore_color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
                    cell.fill.fore_color.brightness = -0.05

    def to_bytes(self) -> bytes:
        self.file.save(out := io.BytesIO())
        return out.getvalue()


def _fill(target: Any, shade: str) -> None:
    target.fill.solid()
    target.fill.fore_color.rgb = RGBColor.from_string(shade[1:].upper())
