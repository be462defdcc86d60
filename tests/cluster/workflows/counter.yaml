stet: 1
name: counter
description: Takes the event `add` for ever.
limits: {transitions: 1000000}
initial: counting
states:
  counting:
    on: {add: counting}
