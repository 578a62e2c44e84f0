"""K-Means Explorer: page settings and navigation. Start it with `streamlit run app.py`."""

import streamlit as st

from pages.shared.frame import run_page

st.set_page_config(page_title="K-Means Explorer", page_icon="🎯", layout="wide")
st.set_option("client.showErrorDetails", "none")  # Community Cloud overrides config.toml.

explore = [
    st.Page("pages/explore/data.py", title="Data", icon="📄", default=True),
    st.Page("pages/explore/features.py", title="Features", icon="🎚️"),
    st.Page("pages/explore/step_through.py", title="Step through", icon="▶️"),
    st.Page("pages/explore/choose_k.py", title="Choose k", icon="📉"),
    st.Page("pages/explore/clusters.py", title="Clusters", icon="🧩"),
    st.Page("pages/explore/map.py", title="Map", icon="🗺️"),
    st.Page("pages/explore/export.py", title="Export", icon="📦"),
    st.Page("pages/explore/new_rows.py", title="New rows", icon="🏷️"),
]
more = [
    st.Page("pages/learn/lessons.py", title="Lessons", icon="🎓"),
    st.Page("pages/uses/customers.py", title="Customers", icon="🛒"),
    st.Page("pages/uses/documents.py", title="Documents", icon="📚"),
    st.Page("pages/uses/images.py", title="Images", icon="🖼️"),
]

run_page(st.navigation({"Explore": explore, "Learn and apply": more}, expanded=True))
