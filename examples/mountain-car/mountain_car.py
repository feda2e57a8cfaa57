"""A car in a valley, too weak to drive straight up. The equations are those of Gymnasium's MountainCar."""

import json
import math
import sys

FORCE = 0.001
GRAVITY = 0.0025


def step(state: list[float], push: float) -> tuple[list[float], str]:
    position, velocity = state
    velocity = min(max(velocity + (push * FORCE - GRAVITY * math.cos(3 * position)), -0.07), 0.07)
    position = min(max(position + velocity, -1.2), 0.6)
    if position == -1.2:
        velocity = max(velocity, 0.0)
    return [position, velocity], "reached" if position >= 0.5 else "running"


if __name__ == "__main__":
    # Each line is a batch of [state, action] pairs, and gets one line of [state, status] pairs.
    for line in sys.stdin:
        print(json.dumps([step(state, action) for state, action in json.loads(line)]), flush=True)
