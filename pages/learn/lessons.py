"""Lessons: short experiments, which never touch the visitor's own analysis.

The controls and the prediction live in the address bar.
"""

from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.teach import charts, experiments
from kmeans_core.teach.experiments import Outcome
from kmeans_core.teach.lessons import LESSONS, Lesson
from pages.shared.player import handouts
from pages.shared.player.player_state import LessonPlayer
from pages.shared.presenting import is_student, presenting_toggle
from pages.shared.state.session import current_session
from pages.shared.state.visitor import visitor_state
from pages.shared.text import plain
from pages.shared.to_top import to_top_on_change
from pages.shared.widgets import choice, control, lead, next_page, show_chart

NO_GUESS = "Just show me"


def note(name: str, value: object) -> None:
    st.query_params[name] = str(value)


def turn_to(number: str) -> None:
    st.query_params.from_dict({"lesson": number} | ({"for": "watching"} if is_student() else {}))


def adjust(name: str, value: object) -> None:
    """A prediction holds only for the settings that it was made for."""
    note(name, value)
    if "guess" in st.query_params:
        note("guess", NO_GUESS)


def controls(lesson: Lesson) -> dict[str, Any]:
    values: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        for each in (each for each in lesson.controls if each.applies(values)):
            value = values[each.name] = each.value_in(st.query_params)
            change, key = partial(adjust, each.name), f"lesson_{each.name}"
            if isinstance(each.values, range):
                ends = {"min_value": each.values[0], "max_value": each.values[-1]}
                control(st.slider, each.label, value, change, key=key, width=220, **ends)
            else:
                choice(each.label, value, each.values, change, key=key)
    return values


def ask_for_a_prediction(lesson: Lesson) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**Predict first.** {lesson.prediction}", width="content")
        for option in lesson.guesses:
            st.button(option, on_click=note, args=("guess", option), type="primary")
        st.button(NO_GUESS, on_click=note, args=("guess", NO_GUESS), type="tertiary")


def what_happened(lesson: Lesson, outcome: Outcome, guess: str) -> str:
    said = f"{lesson.prediction} **{outcome.truth}**"
    if guess != NO_GUESS:
        said += ", as you predicted" if guess == outcome.truth else f"; you predicted “{guess}”"
    return f"{said}."


def by_hand() -> Outcome | None:
    player = visitor_state(LessonPlayer)
    player.follow_link()
    player.show_problem()
    try:
        show = player.play(player.own_player_data, player.setup.k or 3)
    except InputError as error:
        player.setup = player.opening
        st.error(plain(error))
        return None
    player.write_link(player.setup)
    with st.container(horizontal=True):
        handouts.on_paper(show)
    return experiments.how_it_works(show)


numbers = [str(number) for number in range(1, len(LESSONS) + 1)]
tab = current_session().tab
asked = st.query_params.get("lesson") or tab.read("lesson", "")
number = asked if asked in numbers else "1"
if asked:
    tab.write("lesson", number)
    note("lesson", number)
lesson = LESSONS[int(number) - 1]
guess = st.query_params.get("guess", "")
has_guessed = guess in (*lesson.guesses, NO_GUESS)

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Lessons", anchor=False)
    control(
        st.selectbox,
        "Lesson",
        number,
        turn_to,
        key="lesson_number",
        options=numbers,
        width=300,
        format_func=lambda each: f"{each}. {LESSONS[int(each) - 1].title}",
        label_visibility="collapsed",
    )
    presenting_toggle()
lead(lesson.question)
with st.container():
    if has_guessed:
        task = st.empty()
        task.markdown(f"**Try it.** {lesson.task}")
    else:
        ask_for_a_prediction(lesson)

values = controls(lesson) if lesson.controls else {}
answer = st.container()
outcome = lesson.run(**values) if lesson.run else by_hand()
if lesson.run and outcome:
    shown = charts.after(outcome) if has_guessed else [charts.picture(outcome.before)]
    for place, chart in zip(st.columns(max(len(shown), 2)), shown, strict=False):
        with place:
            show_chart(chart, key=f"lesson_{chart.title}")
if outcome and has_guessed:
    said = what_happened(lesson, outcome, guess)
    if lesson.run:
        answer.info(f"**What happened.** {said} {plain(outcome.answer)}")
    else:  # The player needs the top of the screen.
        task.markdown(f"{said} **Try it.** {lesson.task}")
        st.info(f"**What happened.** {plain(outcome.answer)}")

with st.container(horizontal=True):
    if number != numbers[-1]:
        st.button(
            f"Next lesson: {LESSONS[int(number)].title}",
            type="primary" if has_guessed else "secondary",
            on_click=turn_to,
            args=(str(int(number) + 1),),
        )
    handouts.share_link()
to_top_on_change(number)
next_page("explore/step_through", "Step through, for your own points and homework")
