"""Sections of the pages in this folder."""
