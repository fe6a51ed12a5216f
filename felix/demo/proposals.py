"""The tickets that the demo's model proposes, for a goal and as a suggestion, and then builds."""

from felix.demo.script import Reply, report
from felix.demo.tickets import DemoTicket
from felix.demo.turns import exploring, implementing, reviewing, writing_tests

CART = "shop/cart.py"


def _change_to_cart(
    title: str, description: str, criterion: str, *, name: str, test: str, old: str, new: str
) -> DemoTicket:
    imports = "import pytest\n\n" * ("pytest" in test) + "from shop.cart import Cart"
    script = {
        "explore": [
            exploring(CART, "Cart", "All of a cart is in `lines`.", f"The change belongs in `{CART}`.")
        ],
        "write-tests": [writing_tests(f"tests/test_{name}.py", imports, **{f"test_{name}": test})],
        "implement": [implementing(CART, old, new, "A few lines in `Cart` will do.", f"{criterion}.")],
        "review": [reviewing(CART, title, f"{criterion}.")],
    }
    return DemoTicket(title, description, [criterion], script)


SAVE = _change_to_cart(
    "Turn a cart into plain data",
    "A cart has to be stored between visits.",
    "`cart.saved()` lists each item with its price and quantity",
    name="saving",
    test='cart = Cart()\ncart.add("tea", 350, quantity=2)\nassert cart.saved() == [["tea", 350, 2]]',
    old="for cents, quantity in self.lines.values())",
    new="for cents, quantity in self.lines.values())\n\n    def saved(self):\n"
    "        return [[item, *line] for item, line in self.lines.items()]",
)
RESTORE = _change_to_cart(
    "Fill a cart from saved data",
    "A customer who comes back should find the cart as they left it.",
    "`cart.restore(saved)` brings back every line",
    name="restoring",
    test='cart = Cart()\ncart.restore([["tea", 350, 2]])\nassert cart.saved() == [["tea", 350, 2]]',
    old="in self.lines.items()]",
    new="in self.lines.items()]\n\n    def restore(self, saved):\n"
    "        for line in saved:\n            self.add(*line)",
)
REFUSE_NEGATIVE = _change_to_cart(
    "Refuse a quantity below one",
    "`Cart.add` takes any quantity, so a negative one lowers the total.",
    "`cart.add` raises `ValueError` for a quantity below one",
    name="negative_quantity",
    test='with pytest.raises(ValueError):\n    Cart().add("tea", 350, quantity=-1)',
    old="        _, held =",
    new=(
        '        if quantity < 1:\n            raise ValueError("The quantity must be at least 1.")\n     '
        "   _, held ="
    ),
)
PROPOSED = (SAVE, RESTORE, REFUSE_NEGATIVE)


def split_of_goal() -> Reply:
    summary = (
        "A scripted model cannot read your goal, so it splits this one: let customers save a basket and "
        "come back to it."
    )
    return [report(summary, tickets=[_entry(SAVE), _entry(RESTORE, after=[1])])]


def suggestion() -> Reply:
    return [report("A scripted model has one suggestion.", tickets=[_entry(REFUSE_NEGATIVE, files=[CART])])]


def _entry(ticket: DemoTicket, **more: object) -> dict[str, object]:
    return {"title": ticket.title, "description": ticket.description, "criteria": ticket.criteria, **more}
