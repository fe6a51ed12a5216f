from shop.cart import Cart
from shop.money import format_price, parse_price
from shop.shipping import shipping


def test_a_price_is_shown_in_dollars():
    assert format_price(1205) == "$12.05"


def test_a_price_is_read_as_cents():
    assert parse_price("$12.05") == 1205


def test_the_total_counts_quantities():
    cart = Cart()
    cart.add("tea", 350, quantity=2)
    cart.add("mug", 900)
    assert cart.total() == 1600


def test_an_empty_order_ships_for_nothing():
    assert shipping(0) == 0
