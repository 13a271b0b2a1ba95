import jinja2

seen = []


def count_calls(value):
    seen.append(value)
    return len(seen)


@jinja2.pass_context
def root_of(context, host):
    return context["hostvars"][host]["root"].split("/")[-1] + " for " + context.get("greeting")


class FilterModule:
    def filters(self):
        return {
            "wrap": lambda text, left="[", right="]": f"{left}{text}{right}",
            "flip": lambda mapping: {value: key for key, value in mapping.items()},
            "evens": lambda numbers: (number for number in numbers if number % 2 == 0),
            "count_calls": count_calls,
            "root_of": root_of,
            "basename": lambda path: "own " + path,
        }
