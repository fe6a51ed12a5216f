FLAT_RATE = 499


def shipping(total):
    return FLAT_RATE if total else 0
