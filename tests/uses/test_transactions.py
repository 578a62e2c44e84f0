import pandas as pd
import pytest

from kmeans_core import InputError, analyze, read_table, rfm, sample_table
from kmeans_core.shape.purchases import LogColumns, columns_of, guess_columns

LOG = b"""InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID,Profit
1,2,2026-01-01 09:00,5.0,7.0,1
1,1,2026-01-01 09:00,3.0,7.0,1
2,1,2026-01-01 18:00,4.0,7.0,2
C3,-1,2026-01-04 08:00,5.0,7.0,-1
4,3,2026-01-02 10:00,1.5,8.0,5
5,9,2026-01-10 07:00,9.0,,0
6,9,,9.0,8.0,0
"""


def test_rfm_by_hand():
    table = read_table(LOG)
    columns = {
        "customer": "CustomerID",
        "date": "InvoiceDate",
        "amount": "Quantity",
        "price": "UnitPrice",
    }
    customers = rfm(table, **columns, order="InvoiceNo", carry=["Profit"])
    assert customers.index.tolist() == [7, 8]
    assert customers.to_dict("list") == {
        "recency": [6, 8],
        "frequency": [3, 1],
        "monetary": [12, 4.5],
        "Profit": [3, 5],
    }
    assert rfm(table, **columns)["frequency"].tolist() == [2, 1]
    assert "2 lines with no" in customers.attrs["notices"][0]


def test_rfm_equals_a_pandas_group_by():
    log = sample_table("Orders").frame
    wanted = log.groupby("customer").agg(
        recency=("date", "max"), frequency=("order", "nunique"), monetary=("amount", "sum")
    )
    wanted["recency"] = (log["date"].max() - wanted["recency"]).dt.days
    ours = rfm(log, customer="customer", date="date", amount="amount", order="order")
    pd.testing.assert_frame_equal(ours.sort_index(), wanted, check_dtype=False)


def test_columns_are_guessed_and_can_be_read_back_from_the_recipe():
    table = read_table(LOG)
    guess = guess_columns(table)
    assert guess == LogColumns("CustomerID", "InvoiceDate", "Quantity", "UnitPrice", "InvoiceNo")
    assert columns_of(guess.recipe(table).grouping) == guess


def test_wrong_columns_name_their_cause():
    with pytest.raises(InputError, match="“Quantity” does not hold dates"):
        rfm(LOG, customer="CustomerID", date="Quantity", amount="Profit")
    with pytest.raises(InputError, match="“InvoiceNo” holds text"):
        rfm(LOG, customer="CustomerID", date="InvoiceDate", amount="InvoiceNo")
    with pytest.raises(InputError, match="No column was found for the date"):
        guess_columns(sample_table("Customers")).recipe(sample_table("Customers"))


def test_segments_earn_their_names():
    table = sample_table("Orders")
    result = analyze(table, guess_columns(table).recipe(table))
    means = result.means.set_axis(result.names)
    assert means["monetary"].idxmax() == "Champions"
    assert means["recency"].idxmax() == "Lost one-time buyers"
    assert means.loc["Valuable, but slipping away", "recency"] > means["recency"].median()


def test_tax_is_not_revenue_and_a_segment_is_not_a_customer():
    head = "Customer Segment,Customer Name,date,quantity,price,tax amount\n"
    lines = (
        f"{'AB'[i % 2]},Buyer {'xyzw'[i % 4]},2026-01-{i + 1:02},2,{i}.5,1\n" for i in range(12)
    )
    guess = guess_columns(read_table((head + "".join(lines)).encode()))
    assert (guess.customer, guess.amount, guess.price) == ("Customer Name", "quantity", "price")


@pytest.mark.parametrize(
    "ids", [[*"123456789", "G10"], ["1.1", "1.10", "2.5"], pd.array([2**60, 2**60 + 1, None])]
)
def test_customers_are_told_apart_as_they_were_written(ids):
    log = pd.DataFrame({"who": ids, "day": pd.Timestamp("2026-01-01"), "paid": 5})
    assert len(rfm(log, customer="who", date="day", amount="paid")) == log["who"].count()


@pytest.mark.parametrize(
    ("last", "amount", "price"),
    [
        ("total incl tax", "total incl tax", None),
        ("total price", "total price", None),
        ("sales price", "quantity", "sales price"),
        ("unit value", "quantity", "unit value"),
        ("shipping", None, None),
    ],
)
def test_a_quantity_alone_is_never_the_money(last, amount, price):
    lines = (f"C{i % 4},2026-01-{i + 1:02},{i % 3 + 1},{i}.5\n" for i in range(12))
    guess = guess_columns(read_table(f"customer,date,quantity,{last}\n{''.join(lines)}".encode()))
    assert (guess.amount, guess.price) == (amount, price)
