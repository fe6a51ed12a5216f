from felix.domain.errors import FelixError
from felix.engine.engine import Engine
from felix.home.children import start_serving


def start_demo(engine: Engine) -> dict[str, str]:
    """The demo is a Felix of its own, with its own data. It ends when this one closes its input."""
    if link := start_serving(engine.on_close, "demo").link:
        return {"url": link}
    raise FelixError("The demo did not start. Run `felix demo` in a terminal to see why.")
