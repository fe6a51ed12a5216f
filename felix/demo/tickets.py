"""The demo's tickets, and what its scripted model does with each."""

from dataclasses import dataclass

from felix.demo.script import Script, report
from felix.demo.turns import exploring, implementing, reviewing, writing_tests


@dataclass(frozen=True)
class DemoTicket:
    title: str
    description: str
    criteria: list[str]
    script: Script
    starts: bool = True
    labels: tuple[str, ...] = ()
    priority: str = "normal"


SEPARATORS = DemoTicket(
    "Show thousands separators in prices",
    "Large orders read as `$12500.00`, and customers misjudge them by a factor of ten.",
    ["`format_price(1250000)` is `$12,500.00`", "Prices under $1,000 look as they do today"],
    {
        "explore": [
            exploring(
                "shop/money.py",
                "format_price",
                "Only the format string has to change.",
                "`format_price` in `shop/money.py` formats whole dollars with no grouping. A `,` in "
                "the format is enough.",
            )
        ],
        "write-tests": [
            writing_tests(
                "tests/test_separators.py",
                "from shop.money import format_price",
                test_thousands_are_grouped='assert format_price(1250000) == "$12,500.00"',
                test_small_prices_are_unchanged='assert format_price(99999) == "$999.99"',
            )
        ],
        "implement": [
            implementing(
                "shop/money.py",
                "{cents // 100}",
                "{cents // 100:,}",
                "Python's format can group digits.",
                "`format_price` now groups thousands with commas.",
            )
        ],
        "review": [
            reviewing(
                "shop/money.py",
                "Group thousands in prices",
                "`format_price` puts a comma between thousands.",
                "`parse_price` cannot read these commas back. Nothing passes one to the other today.",
            )
        ],
    },
    labels=("prices",),
)

SHORT_CENTS = DemoTicket(
    "Fix: $4.5 is read as $4.05",
    'A price typed with one decimal loses 45 cents.\n\n```python\n>>> parse_price("$4.5")\n405\n```',
    ['`parse_price("$4.5")` is 450', '`parse_price("$.99")` is 99'],
    {
        "explore": [
            exploring(
                "shop/money.py",
                "parse_price",
                "The digits after the point are taken as cents, however many there are.",
                "`parse_price` reads `5` after the point as five cents. The fraction needs padding "
                "to two digits.",
            )
        ],
        "write-tests": [
            writing_tests(
                "tests/test_parsing.py",
                "from shop.money import parse_price",
                test_one_decimal_means_tens_of_cents='assert parse_price("$4.5") == 450',
                test_dollars_may_be_left_out='assert parse_price("$.99") == 99',
            )
        ],
        "implement": [
            implementing(
                "shop/money.py",
                "int(cents or 0)",
                'int(cents.ljust(2, "0"))',
                "Padding the fraction will fix it.",
                "Fixed. All tests pass.",
                runs_tests=False,
            ),
            implementing(
                "shop/money.py",
                "int(dollars)",
                "int(dollars or 0)",
                "I claimed success without running the tests, and `$.99` still fails on int('').",
                "`parse_price` pads the fraction, and takes missing dollars as zero.",
            ),
        ],
        "review": [
            reviewing(
                "shop/money.py",
                "Read short fractions and missing dollars in prices",
                "`parse_price` reads `$4.5` as 450 cents and `$.99` as 99.",
            )
        ],
    },
    labels=("bug", "prices"),
    priority="high",
)

_CONTRADICTION = (
    "The criteria contradict each other for an order of exactly $50: the first ships it free, "
    "and the second charges $4.99. Which should it be?"
)
FREE_SHIPPING = DemoTicket(
    "Free shipping for large orders",
    "Marketing has promised free shipping from next week.",
    ["Orders of $50 or more ship free", "Orders up to and including $50 pay $4.99"],
    {
        "explore": [
            exploring(
                "shop/shipping.py",
                "shipping",
                "The two criteria overlap at $50.",
                "`shipping` charges a flat rate. The criteria disagree at $50.",
                _CONTRADICTION,
            ),
            [
                [
                    report(
                        "A scripted model cannot read your reply, so it takes $50 as free. `shipping` "
                        "needs a threshold."
                    )
                ]
            ],
        ],
        "write-tests": [
            writing_tests(
                "tests/test_shipping.py",
                "from shop.shipping import shipping",
                test_fifty_dollars_ships_free="assert shipping(5000) == 0",
                test_less_pays_the_flat_rate="assert shipping(4999) == 499",
            )
        ],
        "implement": [
            implementing(
                "shop/shipping.py",
                "\n\n\ndef shipping(total):\n    return FLAT_RATE if total else 0",
                "\nFREE_FROM = 5000\n\n\ndef shipping(total):\n    "
                "return FLAT_RATE if 0 < total < FREE_FROM else 0",
                "A named threshold beside the rate.",
                "Orders from $50 ship free.",
            )
        ],
        "review": [
            reviewing(
                "shop/shipping.py",
                "Ship orders from $50 free",
                "`shipping` charges nothing from `FREE_FROM` upwards.",
            )
        ],
    },
    labels=("shipping",),
)

REMOVE_ITEM = DemoTicket(
    "Let customers remove an item from the cart",
    "The only way to drop an item is to start a new cart.",
    [
        "`cart.remove(item)` takes the item out of the total",
        "Removing an item that is not there does nothing",
    ],
    {
        "explore": [
            exploring(
                "shop/cart.py",
                "Cart",
                "Lines are a dict, so removal is one call.",
                "`Cart.lines` is keyed by item. `remove` can pop it with a default.",
            )
        ],
        "write-tests": [
            writing_tests(
                "tests/test_remove.py",
                "from shop.cart import Cart",
                test_a_removed_item_leaves_the_total=(
                    'cart = Cart()\ncart.add("tea", 350)\ncart.add("mug", 900)\n'
                    'cart.remove("tea")\nassert cart.total() == 900'
                ),
                test_removing_an_absent_item_does_nothing=(
                    'cart = Cart()\ncart.remove("tea")\nassert cart.total() == 0'
                ),
            )
        ],
        "implement": [
            implementing(
                "shop/cart.py",
                "    def total",
                "    def remove(self, item):\n        self.lines.pop(item, None)\n\n    def total",
                "It belongs beside `add`.",
                "Added `Cart.remove`.",
            )
        ],
        "review": [
            reviewing(
                "shop/cart.py",
                "Add Cart.remove",
                "`Cart.remove(item)` drops a line, and ignores an item that is not in the cart.",
            )
        ],
    },
    labels=("cart",),
)

COUNT_ITEMS = DemoTicket(
    "Count the items in the cart",
    "The header needs a number for its cart icon. **Drag this card to In Progress** to watch a run "
    "from its start.",
    ["`len(cart)` is the sum of all quantities"],
    {
        "explore": [
            exploring(
                "shop/cart.py",
                "Cart",
                "Each line holds its quantity.",
                "`Cart.lines` holds quantities. `__len__` can sum them.",
            )
        ],
        "write-tests": [
            writing_tests(
                "tests/test_count.py",
                "from shop.cart import Cart",
                test_the_count_sums_quantities=(
                    'cart = Cart()\ncart.add("tea", 350, quantity=2)\ncart.add("mug", 900)\n'
                    "assert len(cart) == 3"
                ),
            )
        ],
        "implement": [
            implementing(
                "shop/cart.py",
                "    def add",
                "    def __len__(self):\n        "
                "return sum(quantity for _, quantity in self.lines.values())\n\n    def add",
                "`__len__` is the natural name.",
                "`len(cart)` sums the quantities.",
            )
        ],
        "review": [
            reviewing(
                "shop/cart.py",
                "Give Cart a length",
                "`len(cart)` is the number of items, counting quantities.",
                "An empty cart is now falsy.",
            )
        ],
    },
    starts=False,
    labels=("cart",),
)

TICKETS = (SEPARATORS, SHORT_CENTS, FREE_SHIPPING, REMOVE_ITEM, COUNT_ITEMS)
