class FilterModule:
    def filters(self):
        return {"cents": lambda amount: round(amount * 100)}
