"""The kinds of column. A new kind is one file, and one line here."""

from typing import TYPE_CHECKING, Union

from kmeans_core.columns.amount import Amount
from kmeans_core.columns.category import Category
from kmeans_core.columns.date import Date
from kmeans_core.columns.feature import Feature
from kmeans_core.columns.ordered import Ordered
from kmeans_core.columns.pick_all import PickAll
from kmeans_core.columns.place import Place
from kmeans_core.columns.rating import Rating
from kmeans_core.columns.time_of_day import TimeOfDay
from kmeans_core.columns.yes_no import YesNo

# In the order in which they claim columns. IDs and names are set apart between the two lists,
# since only the first kinds can tell a column by its values, whatever its header says.
SURE_KINDS: list[type[Feature]] = [YesNo, Rating, Ordered, PickAll, Date, Place, TimeOfDay]
OTHER_KINDS: list[type[Feature]] = [Category, Amount]

KINDS = {kind.name(): kind for kind in (*OTHER_KINDS[::-1], *SURE_KINDS)}

if TYPE_CHECKING:
    AnyFeature = Feature
else:
    AnyFeature = Union[*KINDS.values()]  # by which a saved model's features are read
