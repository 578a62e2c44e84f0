"""Images: one picture redrawn in k colors, or many sorted into groups."""

import streamlit as st

from kmeans_core.project import File, Project
from kmeans_core.uses.picture_files import is_zip
from pages.shared.intake import uploader
from pages.shared.state.session import current_session
from pages.shared.widgets import ask_for_file_again, choice, next_page, way_back
from pages.uses.parts.many_pictures import show_collection
from pages.uses.parts.one_picture import show_picture

session = current_session()


def take(files: list[File]) -> None:
    are_many = len(files) > 1 or is_zip(files[0].name, files[0].data)
    session.tab.write("many pictures", are_many)
    session.take(session.collection if are_many else session.picture, files)


are_many = session.tab.read("many pictures", False)
workspace = session.collection if are_many else session.picture
st.title("Images", anchor=False)
way_back(workspace)
if workspace.lost:
    ask_for_file_again(workspace.lost)
uploader(
    "Upload one picture to find its colors; or many, or a zip, to sort them into groups",
    "picture",
    take,
    many=True,
    help="PNG, JPEG, WebP, TIFF, GIF or BMP. A collection may have 5,000 files, and 4 GB unpacked.",
)
with st.container(horizontal=True):
    choice(
        "Work on",
        are_many,
        {False: "One picture", True: "Many pictures"},
        lambda many: session.tab.write("many pictures", many),
        label_visibility="collapsed",
    )
    if workspace.project.files:
        sample = Project(workspace.project.use, workspace.first.sample)
        st.button(
            "Back to the sample", on_click=session.open, args=(workspace, sample), size="small"
        )
(show_collection if are_many else show_picture)(workspace)
next_page("explore/data", "Data")
