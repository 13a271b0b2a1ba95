n: 3
s: hello
nothing: null
l: [1, 2, 3]
d: {a: 1, b: two}
part: {good: "{{ n }}", bad: "{{ missing }}", loop: "{{ part.loop }}", sibling: "{{ part.good + 1 }}"}
holes: [1, "{{ missing }}"]
broken: "{{ missing }}"
cycle: "{{ cycle }}"
om: "{{ omit }}"
nl: "{{ l }}\n"
users: [{name: b, age: 2}, {name: A, age: 2}, {name: c}]
comparison: n == 3
from_host: !unsafe "{{ n }}"
code_from_host: !unsafe n == 3
digits_from_host: !unsafe "3"
drawn: "{{ 1000000000000 | random }}"
one_secret: "{{ drawn }}"
other_secret: "{{ drawn }}"
holds_itself: ["{{ holds_itself }}"]
