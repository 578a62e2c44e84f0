"""Documents: texts become topics, each with its keywords."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import count
from kmeans_core.export.delimited import formula_notices
from kmeans_core.export.excel import excel_obstacle
from kmeans_core.export.file_names import csv_name, file_stem
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.uses import meaning, texts
from kmeans_core.uses.documents import By, Corpus, Topics
from pages.shared.attempt import Attempt, Request
from pages.shared.cards import show_cards
from pages.shared.choosing import k_picker, show_curves, show_verdict
from pages.shared.reading import reading_options
from pages.shared.server import budget
from pages.shared.state import Memo, visitor_state
from pages.shared.text import plain
from pages.shared.uploads import Upload, uploader
from pages.shared.widgets import (
    choice,
    control,
    download,
    lead,
    next_page,
    pick_one,
    show_chart,
    show_notices,
)

MATCHES_LISTED = 50
MANY_TOPICS = 15
PASTED = "Pasted lines"


@dataclass(frozen=True)
class Settings:
    as_lines: bool | None = None  # whether each line of one file is a text; None to go by the file
    reading: ReadOptions = field(default_factory=ReadOptions)
    column: str | None = None
    by: By = "words"
    k: int | None = None
    names: dict[str, dict[int, str]] = field(default_factory=dict)  # by fingerprint


def is_lines(request: Request[Settings]) -> bool:
    if len(request.files) != 1:
        return False
    [file], chosen = request.files, request.settings.as_lines
    usual = file.name == PASTED or texts.is_lines(file.name, file.data)
    return usual if chosen is None else chosen


class DocumentsState(Attempt[Settings]):
    def __init__(self) -> None:
        super().__init__("documents", Settings())
        self.asks_for_model = False
        self._table, self._corpus = Memo(), Memo()

    def table(self, request: Request[Settings]) -> Table:
        files, reading = request.files, request.settings.reading

        def read() -> Table:
            if not files:
                return texts.sample_texts()
            if len(files) > 1:
                return texts.table_of_files([(file.name, file.data) for file in files])
            if is_lines(request):
                return texts.table_of_lines(files[0].name, files[0].data)
            return files[0].table(reading)

        return self._table.get((files, is_lines(request), repr(reading)), read)

    def topics(self, request: Request[Settings]) -> Topics:
        table, settings = self.table(request), request.settings
        column = settings.column or texts.text_columns(table)[0]

        def build() -> tuple[budget.Claim, Corpus, Memo]:
            claim = budget.Claim(budget.needed_for_texts(table, settings.by))
            return claim, Corpus(table, column, settings.by), Memo(16)

        _, corpus, self.results = self._corpus.get((table, column, settings.by), build)
        topics = self.results.get(settings.k, lambda: corpus.topics(settings.k))
        return topics.named(settings.names.get(topics.analysis.clustering.fingerprint, {}))

    def rename(self, topics: Topics, number: int, name: str) -> None:
        names, key = self.working.settings.names, topics.analysis.clustering.fingerprint
        self.change(names=names | {key: names.get(key, {}) | {number: name}})

    def group_by(self, by: By) -> None:
        try:
            self.asks_for_model = by == "meaning" and not meaning.is_downloaded()
        except InputError as error:
            self.problem = str(error)
        else:
            if not self.asks_for_model:
                self.change(by=by)

    def accept_download(self) -> None:
        self.asks_for_model = False
        self.change(by="meaning")


def show_settings(topics: Topics) -> None:
    corpus, request = topics.corpus, state.working
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice(
            "Group by",
            request.settings.by,
            {"words": "Words", "meaning": "Meaning"},
            state.group_by,
            help=(
                "**Words** works in any language written with spaces. **Meaning** also links "
                "texts that say the same in other words, in English only."
            ),
        )
        if len(columns := texts.text_columns(corpus.table)) > 1:
            control(
                st.selectbox,
                "Column",
                corpus.column,
                lambda name: state.change(column=name, k=None),
                options=columns,
                width=220,
            )
        if len(request.files) == 1 and request.files[0].name != PASTED:
            control(
                st.toggle,
                "Each line is one text",
                is_lines(request),
                lambda on: state.change(as_lines=on, column=None, k=None),
            )
        if len(request.files) == 1 and not is_lines(request):
            with st.popover("Not read correctly?"):
                reading_options(
                    corpus.table,
                    request.settings.reading,
                    lambda reading: state.change(reading=reading, column=None, k=None),
                )
        if corpus.are_short and request.settings.by == "words":
            st.caption("For short English texts like these, **Meaning** does much better.")
    if state.asks_for_model:
        st.info(
            f"Grouping by meaning is for English. It needs a model of {meaning.MEGABYTES} MB, "
            "downloaded once from huggingface.co. Your texts never leave this computer."
        )
        st.button(
            f"Download the model ({meaning.MEGABYTES} MB)",
            type="primary",
            on_click=state.accept_download,
        )


def show_search(topics: Topics) -> None:
    corpus, analysis = topics.corpus, topics.analysis
    query = st.text_input("Search the texts", width=360, placeholder="A word or phrase").strip()
    found = corpus.search(query) if query else None
    show_chart(state.results.get((topics.k, analysis.names, query), lambda: topics.map(found)))
    if found is None:
        topic = st.selectbox(
            "The most typical texts of",
            range(topics.k),
            format_func=analysis.titles.__getitem__,
            width=420,
        )
        found = topics.typical(topic)
    else:
        st.markdown(plain(f"{count(len(found), 'text')} found, ringed on the map."))
    if not len(found):
        return
    rows = found[:MATCHES_LISTED].tolist()
    st.dataframe(topics.frame(found[:MATCHES_LISTED]), column_config={"Text": {"width": "large"}})
    row = pick_one("See the texts most like", {row: corpus.snippet(row, 110) for row in rows})
    assert row is not None
    st.dataframe(topics.frame(topics.similar(row)), column_config={"Text": {"width": "large"}})


def show_downloads(topics: Topics) -> None:
    table, stem = topics.corpus.table, file_stem(topics.corpus.table.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Export**", width="content")
        download("CSV", topics.to_csv, csv_name(table, "topics"), type="primary")
        obstacle = excel_obstacle(table)
        download(
            "Excel",
            topics.to_excel,
            f"{stem} topics.xlsx",
            disabled=bool(obstacle),
            help=obstacle and plain(obstacle),
        )
        button = st.container(width="content")
        include = st.checkbox("Quote texts in the report")
        with button:
            download("Report", partial(topics.to_html, include_rows=include), f"{stem} topics.html")


state = visitor_state(DocumentsState)
st.title("Documents", anchor=False)
uploader(
    "Upload a table with a column of text, or several text files", "texts", state.take, many=True
)
with st.container(horizontal=True):
    with st.popover("Paste lines"), st.form("paste_lines", border=False, clear_on_submit=True):
        st.text_area("One text on each line", key="pasted_lines")
        st.form_submit_button(
            "Use these lines",
            on_click=lambda: state.take(
                [Upload(PASTED, st.session_state["pasted_lines"].encode())]
            ),
        )
    sample_button = st.container(width="content")

topics = state.result(state.topics)
analysis, sweep = topics.analysis, topics.analysis.sweep
if state.working.files:
    sample_button.button("Back to the sample", on_click=state.take, args=([],))
lead(f"{topics.corpus.table.title}: {topics.headline}")
show_settings(topics)
k_picker(sweep, topics.k, lambda k: state.change(k=k), "topics")
if topics.k == sweep.best_k > MANY_TOPICS:
    st.caption("These texts have many fine topics. For an overview, pick a smaller number.")


show_downloads(topics)
cards = state.results.get(("cards", topics.k, analysis.names), topics.cards_with_example)
add_stability = show_cards(analysis, cards, partial(state.rename, topics), "texts")
table = topics.corpus.table
show_notices([*topics.corpus.notices, *table.notices, *formula_notices(table)])
show_search(topics)
with (why := st.expander(f"Why {sweep.best_k} topics?", key="why_topics", on_change="rerun")):
    if why.open:
        show_verdict(sweep)
        show_curves(sweep, topics.k, lambda _, draw: draw())
next_page("uses/images", "Images")
add_stability()
