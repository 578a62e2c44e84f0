"""Lessons: seven short experiments. They never touch the visitor's own analysis."""

import streamlit as st

from pages.learn.experiments import LESSONS
from pages.shared.player.settings import share_link
from pages.shared.state.session import current_session
from pages.shared.text import plain
from pages.shared.to_top import to_top_on_change
from pages.shared.widgets import control, lead, next_page

numbers = [str(number) for number in range(1, len(LESSONS) + 1)]
tab = current_session().tab
asked = st.query_params.get("lesson") or tab.read("lesson", "")
number = asked if asked in numbers else "1"
if asked:
    tab.write("lesson", number)
    st.query_params["lesson"] = number
lesson = LESSONS[int(number) - 1]


def turn_to(number: str) -> None:
    st.query_params.from_dict({"lesson": number})


with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Lessons", anchor=False)
    control(
        st.selectbox,
        "Lesson",
        number,
        turn_to,
        key="lesson_number",
        options=numbers,
        width=320,
        format_func=lambda each: f"{each}. {LESSONS[int(each) - 1].title}",
        label_visibility="collapsed",
    )
lead(lesson.question)
st.markdown(f"**Try it.** {lesson.task}")
answer = lesson.run()
place = st.expander("Show the answer") if lesson.folded else st.container()
place.info(f"**What happened.** {plain(answer)}")

with st.container(horizontal=True):
    if number != numbers[-1]:
        following = str(int(number) + 1)
        st.button(
            f"Next lesson: {LESSONS[int(number)].title}",
            type="primary",
            on_click=turn_to,
            args=(following,),
        )
    share_link()
to_top_on_change(number)
next_page("uses/customers", "Customers")
