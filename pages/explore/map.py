"""Map: where the rows lie, and what any group of them has in common."""

from pages.shared.map.section import show_map
from pages.shared.state.session import current_workspace
from pages.shared.widgets import heading, next_page

workspace = current_workspace()
heading("Map", workspace)
show_map(workspace)
next_page("explore/export", "Export")
