level: all
from_all: all
lazy: "{{ inventory_hostname }}-{{ level }}"
