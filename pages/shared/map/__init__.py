"""The map: a canvas in the browser (web/), and the panels that are linked to it."""
