def format_price(cents):
    return f"${cents // 100}.{cents % 100:02d}"


def parse_price(text):
    dollars, _, cents = text.strip().lstrip("$").partition(".")
    return int(dollars) * 100 + int(cents or 0)
