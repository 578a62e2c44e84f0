"""Which columns are features, and as what."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
from made_up import AGREEMENT, csv, every_kind, people, ratings
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import haversine_distances

from kmeans_core import InputError, Model, Recipe, analyze, read_table, restore, sample_table
from kmeans_core.columns.labels import short_labels
from kmeans_core.columns.survey import survey
from kmeans_core.features.prepared import prepare
from kmeans_core.tables.read import as_table

RNG = np.random.default_rng(0)
GROUP = np.repeat(np.arange(3), 50)


def prepared(frame, **choices):
    return prepare(read_table(csv(frame)), Recipe(**choices))


def worded(frame, words):
    return frame.map(lambda rank: words[rank - 1])


SCALES = [
    AGREEMENT,
    "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo"
    "|De acuerdo|Totalmente de acuerdo",
    "Discordo totalmente|Discordo|Não concordo nem discordo|Concordo|Concordo totalmente",
    "Pas du tout d'accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord"
    "|Plutôt d'accord|Tout à fait d'accord",
    "Stimme überhaupt nicht zu|Stimme eher nicht zu|Weder noch|Stimme eher zu|Stimme voll zu",
    "Never|Rarely|Sometimes|Often|Always",
    "Nunca|Casi nunca|A veces|A menudo|Siempre",
    "Nie|Selten|Manchmal|Oft|Immer",
    "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
    "Not at all satisfied|Slightly satisfied|Moderately satisfied"
    "|Very satisfied|Extremely satisfied",
    "Sehr unzufrieden|Unzufrieden|Teils/teils|Zufrieden|Sehr zufrieden",
    "Nada satisfeito|Pouco satisfeito|Indiferente|Satisfeito|Muito satisfeito",
    "Poor|Fair|Good|Very good|Excellent",
    "Très mauvais|Mauvais|Moyen|Bon|Très bon",
    "Very unlikely|Unlikely|Neutral|Likely|Very likely",
    "Muy improbable|Poco probable|Neutral|Probable|Muy probable",
    "1 - not at all|2|3|4|5 - very much",
    "Under 18|18–24|25–34|35–64|65+",
    "$0 - $24,999|$25,000 - $49,999|$50,000 - $99,999|$100,000 - $149,999|$150,000+",
]  # fmt: skip


@pytest.mark.parametrize("scale", SCALES)
def test_answers_in_words_count_as_one_to_n_beside_an_amount(scale):
    numbers = ratings()
    frame = worded(numbers, scale.split("|") if isinstance(scale, str) else scale)
    frame.iloc[::25, 1] = "Don't know"
    result = analyze(read_table(csv(frame.assign(Age=RNG.integers(18, 70, 150)))), Recipe(k=3))
    assert adjusted_rand_score(GROUP, result.labels) > 0.95
    wanted = numbers.mask(frame == "Don't know").groupby(result.labels).mean()
    assert result.means[[*numbers]].to_numpy() == pytest.approx(wanted.to_numpy())


def test_a_card_says_how_many_agree():
    frame = worded(ratings(), AGREEMENT)
    result = analyze(frame)
    trait = result.profile.distinctive(0, 0)[0]
    side = "agree" if trait.lift[0] > 0 else "disagree"
    share = (
        frame[trait.column][result.labels == 1].isin([side.capitalize(), f"Strongly {side}"]).mean()
    )
    assert f"{share:.0%} {side} with “{trait.column}”" in result.exhibits.cards()[0].sentence


def test_a_step_that_nobody_picked_keeps_its_place():
    frame = worded(ratings().clip(lower=2), AGREEMENT)
    assert analyze(frame, Recipe(k=3)).means.to_numpy().min() >= 2


def test_answers_in_another_language_are_categories_until_they_are_put_in_order():
    words = ["ei", "harvoin", "joskus", "usein", "aina"]
    frame = worded(ratings(), words).assign(Age=RNG.integers(18, 70, 150))
    assert {*analyze(frame, Recipe(k=3)).recipe.kinds.values()} == {"category", "amount"}
    result = analyze(frame, Recipe([*ratings()], k=3, orders=dict.fromkeys(ratings(), words)))
    assert result.means.to_numpy() == pytest.approx(
        ratings().groupby(result.labels).mean().to_numpy()
    )


@pytest.mark.parametrize("codes", [[98, 99], [-1], [9], [-77], [8, 9]])
def test_codes_off_a_shared_scale_are_blank(codes):
    frame = ratings().mask(RNG.random((150, 6)) < 0.06, RNG.choice(codes, (150, 6)))
    result = analyze(frame)
    assert result.sizes.tolist() == pytest.approx([50] * 3, abs=2)
    wanted = frame.where(frame.isin(range(1, 6))).groupby(result.labels).mean()
    assert result.means.to_numpy() == pytest.approx(wanted.to_numpy())
    assert sum(notice.topic == "stand_in" for notice in result.notices) == 1


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("salary", RNG.choice(np.arange(30_000, 99_000), 150, replace=False)),
        ("x", RNG.choice(np.arange(30_000, 99_000), 150, replace=False)),
        ("calories", RNG.integers(1_900, 2_031, 150)),
        ("household", [*RNG.integers(1, 6, 148), 8, 8]),
        ("Mitbewohner", [*RNG.integers(1, 6, 149), 8]),
        ("Haus", RNG.choice(np.arange(1_000, 9_000), 150, replace=False) * 1_000),
        ("plan", RNG.choice([9.99, 19.99, 29.99, 99.99], 150)),
        ("Mobile data MB", RNG.integers(1_000, 30_000, 150)),
        ("Phone bill", RNG.integers(1_000, 9_000, 150)),
        ("Country", RNG.integers(1, 6, 150)),
        ("service", RNG.integers(1, 6, 150)),
    ],
)
def test_amounts_that_look_like_something_else_are_kept_whole(name, values):
    result = analyze(ratings().assign(**{name: values}), Recipe(k=3, outliers="keep"))
    assert result.means[name].tolist() == pytest.approx(
        pd.Series(values).groupby(result.labels).mean().tolist()
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Kundennummer", RNG.choice(np.arange(10_000, 99_000), 150, replace=False)),
        ("Postleitzahl", RNG.integers(10_000, 99_000, 150)),
        ("storenum", RNG.choice(900, 150, replace=False)),
        ("county", RNG.integers(1, 200, 150)),
        ("asiakas", RNG.choice(np.arange(10**7, 9 * 10**7, 37), 150, replace=False)),
        ("rivi", np.arange(150) + 61_617),
        ("vuosi", np.tile([2019, 2020, 2021], 50)),
        ("Churn", RNG.choice(["Yes", "No"], 150)),
    ],
)
def test_ids_codes_a_panels_year_and_an_outcome_are_no_features_but_can_be_made_ones(name, values):
    frame = ratings().assign(**{name: values})
    assert prepared(frame).recipe.columns == (*ratings(),)
    if frame[name].dtype.kind == "i":
        assert prepared(frame, columns=[name], kinds={name: "amount"}).X.shape[1] == 1


def test_a_surveys_own_metadata_is_no_feature():
    about = ["Progress", "Duration (in seconds)", "LocationLatitude", "LocationLongitude"]
    frame = ratings().assign(**{name: RNG.uniform(10, 80, 150).round(2) for name in about})
    assert prepared(frame).recipe.columns == (*ratings(),)


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), ("Yes", "No"), ("x", None), ("Ja", "Nein"), ("Tea", None)]
)
def test_ticks_that_are_most_of_a_table_are_features_and_a_few_are_not(yes, no):
    ticks = (GROUP[:, None] == np.arange(9) // 3) ^ (RNG.random((150, 9)) < 0.05)
    frame = (
        pd.DataFrame(np.where(ticks, yes, no))
        .add_prefix("item ")
        .assign(age=RNG.integers(18, 70, 150))
    )
    result = analyze(read_table(csv(frame)))
    assert adjusted_rand_score(GROUP, result.labels) > 0.9
    assert result.means["item 0"].tolist() == pytest.approx(
        pd.Series(ticks[:, 0]).groupby(result.labels).mean().tolist()
    )
    assert prepared(people().join(frame[["item 0", "item 4"]])).recipe.columns == ("age", "income")


def test_picks_in_one_cell_count_one_by_one():
    options = np.array(["Tea", "Coffee", "Juice", "Bread", "Cake", "Pie"])
    picked = (GROUP[:, None] == np.arange(6) // 2) ^ (RNG.random((150, 6)) < 0.05)
    frame = pd.DataFrame({"buys": ["; ".join(options[row]) for row in picked]})
    result = analyze(frame, Recipe(k=3))
    [tea] = [trait for trait in result.profile.traits if trait.value == "Tea"]
    assert tea.means == pytest.approx(pd.Series(picked[:, 0]).groupby(result.labels).mean())
    towns = pd.DataFrame(
        {
            "town": RNG.choice(
                ["Springfield, Ohio", "Salem, Ohio", "Salem, Oregon", "Bend, Oregon"], 99
            )
        }
    )
    assert survey(as_table(towns))["town"].kind == "category"


def test_sensors_that_are_all_down_together_are_blank():
    frame = pd.DataFrame(RNG.gamma(9, 30, (150, 4)).round(1)).add_prefix("sensor ")
    frame.iloc[::10] = -200
    assert analyze(frame, Recipe(k=2)).labels.isna().tolist() == (frame["sensor 0"] < 0).tolist()


@pytest.mark.parametrize("write", [lambda hour: hour, "{:02}:00".format])
def test_23_is_next_to_0(write):
    hours = np.r_[RNG.choice([22, 23, 0, 1, 2], 100), RNG.choice([10, 11, 12, 13, 14], 80)]
    result = analyze(
        read_table(csv(pd.DataFrame({"hour": [*map(write, hours)], "n": 1}))), Recipe(k=2)
    )
    assert result.sizes.tolist() == [100, 80]
    assert (result.means["hour"] + 6).mod(24).tolist() == pytest.approx([6, 18], abs=0.4)
    assert result.names[0] == "Hour around 00:00"


def test_places_are_as_far_apart_as_on_the_globe_and_fiji_is_not_cut():
    north = RNG.normal(np.repeat([-17, 60, 60], 50), 0.5)
    east = (RNG.normal(np.repeat([180, 10, 25], 50), 0.8) + 180) % 360 - 180
    result = analyze(pd.DataFrame({"lat": north, "lon": east}), Recipe(k=3, scaling="none"))
    assert adjusted_rand_score(GROUP, result.labels) == 1
    assert abs(result.means["lon"][result.labels[0]]) > 179
    X, on_globe = result.prepared.X, 6_371 * haversine_distances(np.radians(np.c_[north, east]))
    assert np.linalg.norm(X[50] - X[50:], axis=1) == pytest.approx(on_globe[50, 50:], rel=0.01)


def test_a_table_of_dates_or_of_many_categories_opens():
    days = pd.DataFrame({"day": pd.date_range("2026-01-01", periods=40)})
    kinds = pd.DataFrame(
        {"kind": [f"kind {chr(65 + i % 9)}{chr(97 + i % 10)}" for i in range(900)]}
    )
    assert [prepared(frame).recipe.columns for frame in (days, kinds)] == [("day",), ("kind",)]


def test_a_year_and_a_unit_are_written_as_people_write_them():
    frame = pd.DataFrame(
        {
            "year": 1985 + 20 * GROUP + RNG.integers(0, 3, 150),
            "mass": [f"{60 + 9 * g} kg" for g in GROUP],
        }
    )
    sentence = " ".join(card.sentence for card in analyze(frame, Recipe(k=3)).exhibits.cards())
    assert "is 1986 (2006 overall)" in sentence
    assert "is 60 kg (69 kg overall)" in sentence


def test_labels_are_short_and_different_and_names_fit_in_60_characters():
    seen, rank = (
        "Which of these films have you seen? Select all that apply. ",
        "Please rank the films in order of preference. ",
    )
    agree = "How much do you agree with each of these statements about your shopping? "
    wanted = {
        f"{agree}[Price]": "Price",
        f"{agree}[Speed]": "Speed",
        f"{seen}Alien": "Alien (seen)",
        f"{seen}Heat": "Heat (seen)",
        f"{rank}Alien": "Alien (rank)",
        f"{rank}Heat": "Heat (rank)",
        "MntMeatProducts": "Mnt meat products",
        "bill_length_mm": "bill length (mm)",
        "Q1_1": "Q1_1",
    }
    frame = pd.DataFrame(RNG.normal(size=(200, 10)), columns=[*wanted, "word " * 70])
    assert [*short_labels(as_table(frame)).values()][:-1] == [*wanted.values()]
    result = analyze(frame, Recipe(k=30))
    assert max(map(len, result.names)) <= 60
    assert len({*result.names}) == 30
    assert [*result.means][:-1] == [*wanted]


def test_by_pattern_curves_group_by_their_peak_and_the_level_is_pointed_out():
    table = sample_table("Curves")
    by_level, by_pattern = (analyze(table, Recipe(compare=way)) for way in ("level", "pattern"))
    assert "level" in [caution.topic for caution in by_level.cautions]
    assert "level" not in [caution.topic for caution in by_pattern.cautions]
    assert adjusted_rand_score(table.frame["kind"], by_pattern.labels) == 1
    hours = table.frame.select_dtypes("number")
    assert by_pattern.means.to_numpy() == pytest.approx(
        hours.groupby(by_pattern.labels).mean().to_numpy()
    )
    shares = prepare(table, Recipe(compare="pattern", scaling="none")).X
    assert shares == pytest.approx(hours.div(hours.sum(axis=1), axis=0).to_numpy())


def test_by_pattern_ratings_lose_each_rows_own_mean():
    frame = ratings().astype(float)
    frame.iloc[3, 2] = np.nan
    X = prepared(frame, compare="pattern", scaling="none").X
    assert X[4:] == pytest.approx(frame.sub(frame.mean(axis=1), axis=0).to_numpy()[4:])
    assert X[3, 0] == pytest.approx(frame.iloc[3, 0] - frame.iloc[3].mean())


@pytest.mark.parametrize(
    "choices", [{}, {"metric": "manhattan"}, {"metric": "cosine"}, {"compare": "pattern"}]
)
def test_every_kind_labels_alike_in_the_result_the_model_and_sql(choices):
    frame, later = every_kind(), every_kind(seed=1)
    result = analyze(frame, Recipe([*frame], k=5, **choices))
    assert len({*result.recipe.kinds.values()}) == 9
    model = Model.from_json(result.model.to_json())
    assert restore(model, frame).labels.equals(result.labels)
    assert analyze(frame, result.recipe).labels.equals(result.labels)
    wanted = model.predict(later).tolist()
    rows = duckdb.connect().register("t", later).execute(model.to_sql("t", "duckdb")).df()
    assert rows["cluster"].astype("Int64").tolist() == wanted
    later.to_sql("t", database := sqlite3.connect(":memory:"), index=False)
    rows = pd.read_sql(model.to_sql("t", "sqlite"), database)
    database.close()
    assert rows["cluster"].astype("Int64").tolist() == wanted
    assert all([result.to_html(), result.to_excel(), *result.exhibits.rules()["Rule"]])


def test_answers_of_unknown_order_are_not_sorted_by_the_alphabet():
    frame = people().assign(q=RNG.choice(["Bardzo źle", "Źle", "Dobrze", "Bardzo dobrze"], 150))
    with pytest.raises(InputError, match="Put answers in order"):
        prepared(frame, columns=["q"], kinds={"q": "ordered"})


def test_a_code_that_only_new_rows_have_is_blank_in_the_model_and_in_sql():
    frame = ratings()
    model, first = analyze(frame, Recipe(k=3)).model, frame.columns[0]
    coded = frame.assign(**{first: 97})
    placed, blank = model.assign(coded), model.assign(frame.assign(**{first: np.nan}))
    assert np.array_equal(placed.distances, blank.distances)
    assert any("97 lies outside" in notice.text for notice in placed.notices)
    assert duckdb.sql(model.to_sql("coded", "duckdb")).df()["cluster"].tolist() == [*blank.labels]


def test_a_pattern_leaves_out_bands_of_age_and_amounts_in_another_unit():
    bands = RNG.choice(["18–24", "25–34", "35–64"], 150)
    frame = worded(ratings(), AGREEMENT)
    assert [*prepared(frame.assign(age=bands), compare="pattern").encoder.relative] == [*frame]
    money = pd.DataFrame(RNG.integers(20, 900, (150, 3)), columns=[*"abc"]).map("${}".format)
    mixed = money.assign(weight=[f"{kg} kg" for kg in RNG.integers(50, 99, 150)])
    assert [*prepared(mixed, compare="pattern").encoder.relative] == [*"abc"]


def test_places_all_over_the_globe_are_named_by_their_degrees():
    cities = np.array([(-18, 178), (52, 0), (41, -74)])[GROUP] + RNG.normal(0, 0.1, (150, 2))
    names = analyze(pd.DataFrame(cities, columns=["lat", "lon"]), Recipe(k=3)).names
    assert any("18° south" in name or "178° east" in name for name in names)
