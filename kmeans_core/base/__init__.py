"""What every part needs: errors, wording, limits, progress and threads."""
