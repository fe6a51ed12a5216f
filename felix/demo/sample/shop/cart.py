class Cart:
    def __init__(self):
        self.lines = {}

    def add(self, item, cents, quantity=1):
        _, held = self.lines.get(item, (cents, 0))
        self.lines[item] = (cents, held + quantity)

    def total(self):
        return sum(cents * quantity for cents, quantity in self.lines.values())
