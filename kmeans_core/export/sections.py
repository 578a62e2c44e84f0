"""The parts of a report or of slides that can be left out. The opening is always there."""

SECTIONS = {
    "outcome": "The outcome",
    "clusters": "Each cluster",
    "profile": "Side by side",
    "map": "The map (report only)",
    "method": "Method and trust",
}
