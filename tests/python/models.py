"""Small models, whose values have closed forms, and where the checkout is."""

import os
from pathlib import Path

import isqs

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ["ISQS_BINARY"]

#: With the tap at `u` from time 0, level = u * (1 - exp(-time / tau)) metres.
BASIN = isqs.source(
    """
enum Pace { slowly, quickly }

scenario Basin {
  parameter tau = 10 s
  input tap = 0 in 0..2
  input lid = false
  input pace: Pace = slowly
  input note = "none"
  input lean: m[2] = [1 m, 2 m]
  var level = 0 m
  sensor depth: cm = level
  der(level) = (tap * 1 m - level) / tau

  /// Opens the tap for a while.
  action pour(span: min = 0.5 min in 0..2 min) {
    says "pour for {span}"
    requires not lid else "the lid is on"
    tap := 1; wait span; tap := 0
  }
  action dip(): cm { return level }

  role bather {
    does pour, dip, set
    sees sensors, inputs
    asks state, what if
  }

  every 1 s { score 2 "a second" }
  when level > 1.5 m { score -100 "flooded"; finish failed "it ran over" }
  when lid and level > 0.5 m { finish passed }
}
"""
)

#: Only the seed decides `jammed`, and the player cannot see it.
VAULT = isqs.source(
    """
scenario Vault {
  fault jammed = false
  discrete code = 0
  input powered = false
  discrete opened = false
  sensor dial = code

  action pull() {
    requires powered and not jammed else "it does not move"
    opened := true
  }
  action sabotage() { jammed := true }
  goal is_open: opened

  role player {
    does pull, set
    sees sensors, inputs, goals
  }
  setup {
    code := random()
    jammed := code > 0.5
  }
}
"""
)
