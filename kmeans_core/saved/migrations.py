"""Saved files of earlier releases, brought up to the present format."""

from typing import Any

import msgspec


def upgraded_model(saved: Any) -> Any:
    """A model's decoded JSON, of any version, in the present one."""
    try:
        return _model_from_version_1(saved) if saved["version"] == 1 else saved
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise msgspec.DecodeError("Not a model") from error


def _model_from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew amounts, dates and categories, and each feature keeps that kind."""
    encoder, features = saved["encoder"], []
    for old in encoder["numbers"]:
        is_date, stand_in = old.pop("is_date", False), old.pop("stand_in", None)
        kind, type = ("date", "date") if is_date else ("amount", "number")
        stand_ins = [] if stand_in is None else [stand_in]
        old["outlier_limits"] = old.pop("usual", None)
        features.append(old | {"kind": kind, "type": type, "stand_ins": stand_ins})
    for old in encoder["categories"]:
        type = "number" if old.pop("is_code") else "text"
        features.append(old | {"kind": "category", "type": type})
    kinds = {feature["column"]: feature["kind"] for feature in features}
    return saved | {
        "version": 2,
        "digest_version": 1,
        "recipe": saved["recipe"] | {"kinds": kinds, "spread": False},
        "encoder": {"features": features, "most_blanks": encoder["most_blanks"]},
    }


def upgraded_project(saved: Any) -> Any:
    """A project file's decoded JSON. Version 1 had a column to total, which is now the outcome."""
    project = saved.get("project") if saved["version"] == 1 else None
    while isinstance(project, dict):
        project["outcome"] = project.pop("total", None)
        project = project.get("pinned")
    return saved
