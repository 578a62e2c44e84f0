"""The words in a header that hint at what its column holds. Values are asked first."""

import re

from kmeans_core.base.wording import Noun


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Things that a row can stand for. The first word of each is the one that we use.
THINGS = {
    word: Noun(singulars.split()[0], plural)
    for plural, singulars in {
        "customers": "customer cust client kunde kunden cliente buyer", "users": "user",
        "members": "member", "accounts": "account", "products": "product produkt artikel producto",
        "items": "item", "orders": "order", "invoices": "invoice", "stores": "store shop filiale",
        "students": "student", "employees": "employee", "patients": "patient", "people": "person",
        "respondents": "respondent", "subjects": "subject", "players": "player", "teams": "team",
        "countries": "country país pais pays", "states": "state", "cities": "city",
        "regions": "region", "companies": "company firm", "artists": "artist", "schools": "school",
    }.items()
    for word in singulars.split()
}  # fmt: skip
CUSTOMER = _set("customer customerid cust client user member buyer kunde kundennummer cliente")
ORDER = _set("order invoice transaction receipt basket orderid invoiceno")

POSTAL = _set(
    "zip zipcode postal postcode plz postleitzahl cep pincode phone telephone telefon teléfono "
    "telefone téléphone fax mobile tel"
)
CODE = _set(
    "channel region type class category group code origin gender sex status segment cluster label "
    "target zone species country state department store race marital flag variety key mode "
    "geschlecht sexo sexe tipo typ"
)
ALWAYS_A_CODE = _set("code county fips district naics código codigo")
DATE_PART = _set("month day weekday quarter week monat mes mois")
COUNT = _set(
    "count number num n qty quantity children kids household size visits orders rooms siblings "
    "people persons anzahl"
)
AMOUNT = COUNT | _set(
    "rating score years age stars frequency level satisfaction q amount total sum mean days price "
    "sales rows salary income pay wage calories kcal cost value revenue bill data mb gb minutes "
    "calls spend population usage"
)
YEAR = _set("year yr jahr año ano année annee anno")
DATE = _set("date datum fecha dt dob")
BIRTH = _set("dob birth born")
HOUR_OF_DAY = _set("hour hr stunde uhrzeit hora heure")
HOURS = _set("h hours hrs stunden horas heures sleep")
DURATION = HOURS | _set(
    "duration pace lap split elapsed length took spent wait minutes dauer duración durée duração"
)
PERIOD = _set(
    "w wk week kw woche semana h hr hour stunde hora d day tag día m month monat mes mois y yr "
    "year jahr año quarter qtr t time min minute period"
)
TIMESTAMP = _set("time timestamp ts")
LATITUDE = _set("lat latitude latitud breitengrad")
LONGITUDE = _set("lon lng long longitude longitud längengrad")

OUTCOME = _set(
    "churn churned attrition exited response responded target label outcome default defaulted "
    "cancelled canceled survived converted conversion fraud y class"
)
SURVEY_METADATA = re.compile(
    r"progress|finished|status|duration( in seconds)?|location (latitude|longitude)|(start|end"
    r"|recorded) date|time taken|last ?page|seed|(q )?recaptcha score|.*(page submit|click count"
    r"|(first|last) click)"
)

INDICATOR = _set("indicator variable measure metric series parameter indikator indicador question")
LONG_VALUE = _set("value values obs wert valor valeur")
ALL_TOGETHER = _set("total all both insgesamt tot")

MONEY = _set("monetary revenue sales purchases spend amount profit total umsatz")
PAID = MONEY - {"total"} | _set("spent paid value price charges cost bill payment")
RATIO = _set("frequency score rate per mean trx percent share")
AVERAGED = _set("price rate discount age rating score percent ratio share")
LINE_TOTAL = ("sales", "revenue", "amount", "total", "value", "spend", "spent", "paid", "umsatz")
NOT_REVENUE = _set("tax vat discount shipping freight fee tip cost refund")
PRICE = _set("price preis unit")
QUANTITY = _set("quantity qty units menge")
NOT_A_PURCHASE = _set("signup sign registration registered birth dob join joined ship shipping due")

_ID = _set("id ids uid uuid guid key index idx sku isbn ssn pk")
_ID_ENDING = _set("no nr num number nummer numero número numéro ref #")
_ID_ALONE = re.compile(
    f"({'|'.join(THINGS)}|row)s?(id|no|nr|num|number)|\\w+nummer"
    "|customer|client|account|member|user|invoice|ean|upc|barcode|rownames"
)


def words(name: str) -> tuple[str, ...]:
    """`CustomerID`, `customer_id` and `Customer ID` all give customer, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|#", spaced.casefold()))


def mentions(name: str, vocabulary: frozenset[str] | set[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def names_an_id(name: str) -> bool:
    parts = words(name)
    if not parts or "of" in parts or "per" in parts:  # "Number of visits" is an amount.
        return False
    if parts[-1] == "index" and len(parts) > 1:  # So is "Price index".
        return parts[0] == "row"
    if parts[-1] in _ID_ENDING:  # "Order no" is an ID, but "visits_num" is a count.
        return len(parts) == 1 or not re.search("[^su]s$", parts[-2])
    if parts[-1] in _ID or parts[0] == "id":
        return True
    return bool(_ID_ALONE.fullmatch("".join(parts)))


def thing_of(name: str) -> Noun | None:
    """What the rows are, if there is one for each value of this column: customers, countries."""
    rest = [word for word in words(name) if word not in {*_ID, *_ID_ENDING, "name", "code"}]
    stem = re.sub("(id|nr|num|nummer)$", "", rest[0]) if len(rest) == 1 else ""
    return THINGS.get(stem)


def counts_rows(name: str) -> bool:
    return {*words(name)} <= {"row", "rownames", "index", "idx", "id", "unnamed", *_ID_ENDING} and (
        {*words(name)} - {"#"} != {"id"}
    )


# Their sum means nothing.
LEVELS = _set("rating stars score grade rank age nps satisfaction")
