name: idle
summary: A charm whose hooks do nothing
description: For measuring drover itself.
provides:
  serves:
    interface: idle
requires:
  uses:
    interface: idle
