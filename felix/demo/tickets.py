"""The demo's tickets, and what its scripted model does with each."""

from dataclasses import dataclass

from felix.demo.script import Script, Turn, edit, proving, read, report, shell, think, tool, write


@dataclass(frozen=True)
class DemoTicket:
    title: str
    description: str
    criteria: list[str]
    script: Script
    starts: bool = True
    labels: tuple[str, ...] = ()
    priority: str = "normal"


_LOOKING_FOR_AN_ANSWER: Turn = [
    [think("Before I ask, perhaps the README says which is meant."), read("README.md")],
    [think("Or a comment does."), tool("Grep", pattern="free|threshold")],
    [think("Or the history."), shell("git log --stat")],
    [think("Or the cart rounds totals, so that exactly $50 cannot occur."), read("shop/cart.py")],
]


def _explore(path: str, symbol: str, thought: str, summary: str, blocked: str | None = None) -> Turn:
    return [
        [
            think(f"I should see how {symbol} works, and who uses it."),
            tool("Grep", pattern=symbol),
            read(path),
        ],
        [think(thought), read("tests/test_shop.py")],
        *(_LOOKING_FOR_AN_ANSWER if blocked else []),
        [report(summary, blocked=blocked)],
    ]


def _write_tests(path: str, imports: str, **tests: str) -> Turn:
    bodies = [f"def {name}():\n    " + body.replace("\n", "\n    ") for name, body in tests.items()]
    return [
        [
            think("One test for each criterion, through the public interface."),
            write(path, "\n\n\n".join([imports, *bodies]) + "\n"),
        ],
        [shell(f"python -m pytest -q --tb=line {path}")],
        [
            report(
                f"Added `{path}`, which fails for the reason in the ticket.",
                tests=proving(*(f"{path}::{name}" for name in tests)),
            )
        ],
    ]


def _implement(path: str, old: str, new: str, thought: str, summary: str, *, runs_tests: bool = True) -> Turn:
    check: Turn = [[shell("python -m pytest -q --tb=line")]] if runs_tests else []
    return [[think(thought), read(path)], [edit(path, old, new)], *check, [report(summary)]]


def _review(path: str, title: str, description: str, note: str | None = None) -> Turn:
    findings = [{"severity": "note", "path": path, "text": note}] if note else []
    return [
        [
            think("The checks pass. I will read the change in its place, and look for what they miss."),
            read(path),
        ],
        [
            report(
                "The change meets each criterion, and nothing else is touched.",
                findings=findings,
                pr_title=title,
                pr_description=description,
            )
        ],
    ]


SEPARATORS = DemoTicket(
    "Show thousands separators in prices",
    "Large orders read as `$12500.00`, and customers misjudge them by a factor of ten.",
    ["`format_price(1250000)` is `$12,500.00`", "Prices under $1,000 look as they do today"],
    {
        "explore": [
            _explore(
                "shop/money.py",
                "format_price",
                "Only the format string has to change.",
                "`format_price` in `shop/money.py` formats whole dollars with no grouping. A `,` in "
                "the format is enough.",
            )
        ],
        "write-tests": [
            _write_tests(
                "tests/test_separators.py",
                "from shop.money import format_price",
                test_thousands_are_grouped='assert format_price(1250000) == "$12,500.00"',
                test_small_prices_are_unchanged='assert format_price(99999) == "$999.99"',
            )
        ],
        "implement": [
            _implement(
                "shop/money.py",
                "{cents // 100}",
                "{cents // 100:,}",
                "Python's format can group digits.",
                "`format_price` now groups thousands with commas.",
            )
        ],
        "review": [
            _review(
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
            _explore(
                "shop/money.py",
                "parse_price",
                "The digits after the point are taken as cents, however many there are.",
                "`parse_price` reads `5` after the point as five cents. The fraction needs padding "
                "to two digits.",
            )
        ],
        "write-tests": [
            _write_tests(
                "tests/test_parsing.py",
                "from shop.money import parse_price",
                test_one_decimal_means_tens_of_cents='assert parse_price("$4.5") == 450',
                test_dollars_may_be_left_out='assert parse_price("$.99") == 99',
            )
        ],
        "implement": [
            _implement(
                "shop/money.py",
                "int(cents or 0)",
                'int(cents.ljust(2, "0"))',
                "Padding the fraction will fix it.",
                "Fixed. All tests pass.",
                runs_tests=False,
            ),
            _implement(
                "shop/money.py",
                "int(dollars)",
                "int(dollars or 0)",
                "I claimed success without running the tests, and `$.99` still fails on int('').",
                "`parse_price` pads the fraction, and takes missing dollars as zero.",
            ),
        ],
        "review": [
            _review(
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
            _explore(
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
            _write_tests(
                "tests/test_shipping.py",
                "from shop.shipping import shipping",
                test_fifty_dollars_ships_free="assert shipping(5000) == 0",
                test_less_pays_the_flat_rate="assert shipping(4999) == 499",
            )
        ],
        "implement": [
            _implement(
                "shop/shipping.py",
                "\n\n\ndef shipping(total):\n    return FLAT_RATE if total else 0",
                "\nFREE_FROM = 5000\n\n\ndef shipping(total):\n    "
                "return FLAT_RATE if 0 < total < FREE_FROM else 0",
                "A named threshold beside the rate.",
                "Orders from $50 ship free.",
            )
        ],
        "review": [
            _review(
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
            _explore(
                "shop/cart.py",
                "Cart",
                "Lines are a dict, so removal is one call.",
                "`Cart.lines` is keyed by item. `remove` can pop it with a default.",
            )
        ],
        "write-tests": [
            _write_tests(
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
            _implement(
                "shop/cart.py",
                "    def total",
                "    def remove(self, item):\n        self.lines.pop(item, None)\n\n    def total",
                "It belongs beside `add`.",
                "Added `Cart.remove`.",
            )
        ],
        "review": [
            _review(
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
            _explore(
                "shop/cart.py",
                "Cart",
                "Each line holds its quantity.",
                "`Cart.lines` holds quantities. `__len__` can sum them.",
            )
        ],
        "write-tests": [
            _write_tests(
                "tests/test_count.py",
                "from shop.cart import Cart",
                test_the_count_sums_quantities=(
                    'cart = Cart()\ncart.add("tea", 350, quantity=2)\ncart.add("mug", 900)\n'
                    "assert len(cart) == 3"
                ),
            )
        ],
        "implement": [
            _implement(
                "shop/cart.py",
                "    def add",
                "    def __len__(self):\n        "
                "return sum(quantity for _, quantity in self.lines.values())\n\n    def add",
                "`__len__` is the natural name.",
                "`len(cart)` sums the quantities.",
            )
        ],
        "review": [
            _review(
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
