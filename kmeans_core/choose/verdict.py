"""The suggestion: which k, how sure, and what kind of structure the data has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from kmeans_core.base.arrays import Floats
from kmeans_core.base.wording import listing
from kmeans_core.choose.elbow import CLEAR_BEND
from kmeans_core.choose.evidence import PRESENTABLE, Split, clear_levels
from kmeans_core.choose.stability import STABLE, UNSTABLE

Kind = Literal["groups", "segments", "none"]
Confidence = Literal["sure", "fairly sure", "a close call"]

TITLES: dict[Kind, str] = {
    "groups": "Separate groups",
    "segments": "Stable segments of a continuum",
    "none": "No clear clusters",
}

_SHARP_BEND = 1.9
_STRONG_SILHOUETTE = 0.75
_TIGHT = 0.9  # a silhouette
_CANDIDATES = 3
_NEARLY_EMPTY = 0.7
_FEW = 5
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    k: int
    runner_up: int | None
    coarser: int | None  # the k of larger groups that these fall into
    confidence: Confidence
    reasons: tuple[str, ...]
    stability: tuple[float, ...]  # of each cluster at k
    all_parted: bool
    finer: int | None = None  # for two segments: the largest k that is still stable
    has_more: bool = False  # groups than the search tries
    is_made_up: bool = False  # by a scaling that was learned from the same rows

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    @property
    def suggestion(self) -> str:
        """One sentence that suggests k and says why."""
        if self.has_more:
            return f"There are more groups than the {self.k} that the search tries."
        if self.kind == "none":
            how = "a usable one" if min(self.stability) >= UNSTABLE else "as good as any"
            return (
                f"No k stands out as right. If you need a split anyway, {self.k} clusters is {how}."
            )
        return f"We suggest {self.k} clusters: {listing(self.reasons)}."

    @property
    def meaning(self) -> str:
        """What the kind of verdict means for someone who uses the clusters."""
        shaky = sum(overlap < UNSTABLE for overlap in self.stability)
        if self.has_more:
            return f"At k = {self.k}, some clusters still hold several groups. Try a larger k."
        if self.kind == "groups":
            text = "There are real gaps in the data"
            text += "." if self.all_parted else ", though some clusters touch."
            if self.coarser:
                text += f" These sit within {self.coarser} larger groups."
            return text + (f" Resampling the rows breaks up {shaky} of them." if shaky else "")
        if self.kind == "segments":
            return (
                "The rows have no clean gaps, but the same segments come back when they are "
                "resampled. Most business tables are like this, and such segments are useful."
            )
        if self.is_made_up:
            return (
                "Other rows do not bear out what the learned scaling found, so any split is "
                "arbitrary. Go back to standard scaling."
            )
        if _repeats(self.stability):
            return (
                "The rows look like one cloud, so any split is arbitrary. These cuts come back "
                "when the rows are resampled only because they follow the cloud's outline."
            )
        return "The clusters change when the rows are resampled, so any split is arbitrary."

    @property
    def alternative(self) -> str:
        """How sure the suggestion is, and the runner-up."""
        if self.has_more:
            return ""
        if self.runner_up is None:
            return "No other k could be compared."
        if self.confidence == "a close call":
            return f"It is a close call: {self.runner_up} would do nearly as well."
        if self.kind != "groups":  # A continuum has no true k to be sure of.
            return f"The runner-up is {self.runner_up}."
        if self.confidence == "sure":
            return "We are sure."
        return f"We are {self.confidence}; the runner-up is {self.runner_up}."

    def __str__(self) -> str:
        return f"{self.title}. {self.suggestion} {self.alternative}".strip()


@dataclass(frozen=True)
class Findings:
    """What a sweep knows. The functions are slow, and are called only when needed."""

    support: Mapping[int, float]
    splits: Mapping[int, Split]
    bends: Mapping[int, float]
    silhouette: Mapping[int, float]
    elbow: int | None
    stability: Callable[[int], Floats]
    is_one_cloud: Callable[[], bool]
    has_more: bool
    ceiling: Callable[[int], Kind]


def _repeats(overlaps: Floats | tuple[float, ...]) -> bool:
    return bool(min(overlaps) >= UNSTABLE and sum(overlaps) / len(overlaps) >= STABLE)


def _has_groups(found: Findings, k: int) -> bool:
    split, levels = found.splits[k], {n: each for n, each in found.splits.items() if each.deep}
    for n, level in levels.items():
        # Arcs of a ring have dips between them too, but neither empty ones nor an elbow.
        bend = max(found.bends.get(n, 0), found.bends.get(k, 0))
        if level.certain and (level.depth >= _NEARLY_EMPTY or bend >= CLEAR_BEND):
            return True
    # A handful of rows cannot make a dip certain, but a wide gap among them still counts.
    wide_gap = found.silhouette[k] >= _STRONG_SILHOUETTE and split.z > 1 and split.groups == k
    return (bool(levels) or wide_gap) and found.bends.get(k, 0) >= _SHARP_BEND


def judge(found: Findings) -> Verdict:
    if found.has_more and found.ceiling(k := max(found.support)) != "none":
        overlaps = tuple(map(float, found.stability(k)))
        return Verdict("groups", k, None, None, "a close call", (), overlaps, False, has_more=True)
    ranked = sorted(found.support, key=lambda k: (-found.support[k], k))
    k, kind = ranked[0], _kind(found, ranked[0])
    if kind != "groups" and _are_tiny_groups(
        found, tightest := max(ranked, key=found.silhouette.__getitem__)
    ):
        k, kind = tightest, "groups"
    if kind == "none":  # The favorite is unstable, or a cloud; a close rival may be neither.
        for rival in ranked[1:_CANDIDATES]:
            usable = found.splits[rival].balanced or found.splits[rival].clear
            if usable and (rival_kind := _kind(found, rival)) != "none":
                k, kind = rival, rival_kind
                break
        else:  # An arbitrary split had better be a simple one.
            k = next((few for few in ranked if few <= _FEW and not found.splits[few].peels), k)
    runner_up = next((other for other in ranked if other != k), None)
    lead = found.support[k] - found.support[runner_up] if runner_up else 0.0
    coarser = [
        level
        for level in clear_levels(found.splits)
        if level < k
        and (
            found.bends.get(level, 0) >= CLEAR_BEND or found.silhouette[level] > found.silhouette[k]
        )
    ]
    confidence: Confidence = "a close call"
    if kind != "none" and lead >= 0.25:
        agreed = kind == "groups" and lead >= 0.8 and found.elbow in (k, *coarser)
        confidence = "sure" if agreed else "fairly sure"
    return Verdict(
        kind,
        k,
        runner_up,
        max(coarser, key=found.silhouette.__getitem__, default=None),
        confidence,
        _reasons(found, k, kind),
        tuple(map(float, found.stability(k))),
        found.splits[k].clear or found.silhouette[k] >= _STRONG_SILHOUETTE,
        _finest_stable(found) if (kind, k) == ("segments", 2) else None,
        is_made_up=found.ceiling(k) == "none",
    )


def _are_tiny_groups(found: Findings, k: int) -> bool:
    """Two or three rows each count as lopsided, however far apart the groups lie."""
    split = found.splits[k]
    are_tiny = k > 2 and 2 <= split.smallest_rows <= 3 and split.largest_share <= 1.5 / k
    return are_tiny and found.silhouette[k] >= _TIGHT and found.ceiling(k) == "groups"


def _finest_stable(found: Findings) -> int | None:
    usable = [k for k, split in found.splits.items() if 2 < k <= PRESENTABLE and split.balanced]
    return next((k for k in usable[::-1] if _repeats(found.stability(k))), None)


def _kind(found: Findings, k: int) -> Kind:
    if (ceiling := found.ceiling(k)) == "none":
        return "none"
    if ceiling == "groups" and _has_groups(found, k) and found.stability(k).mean() >= STABLE:
        return "groups"
    if found.splits[k].largest_share > _NEARLY_ALL:  # Far rows come back, but make no segments.
        return "none"
    return "none" if found.is_one_cloud() or not _repeats(found.stability(k)) else "segments"


def _reasons(found: Findings, k: int, kind: Kind) -> tuple[str, ...]:
    reasons = []
    if found.elbow == k:
        reasons.append("the elbow is there")
    if found.silhouette[k] == max(found.silhouette.values()):
        reasons.append(f"the silhouette is highest ({found.silhouette[k]:.2f})")
    if found.splits[k].clear and kind == "groups":
        reasons.append("there is a gap between every pair of them")
    if len(reasons) < 2 and _repeats(found.stability(k)):
        reasons.append("they hold up when the rows are resampled")
    if len(reasons) < 2:
        reasons.insert(0, "they score best over all the measures together")
    return tuple(reasons)
