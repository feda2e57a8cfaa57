"""A rod on a weak motor, upright at angle 0. The equations are those of Gymnasium's Pendulum."""

import json
import math
import sys

GRAVITY = 10.0
SECONDS = 0.05


def step(state: list[float], torque: float) -> tuple[list[float], str]:
    angle, velocity = state
    # The rod has a mass and a length of 1.
    velocity = min(max(velocity + (1.5 * GRAVITY * math.sin(angle) + 3 * torque) * SECONDS, -8.0), 8.0)
    angle = math.remainder(angle + velocity * SECONDS, math.tau)
    return [angle, velocity], "reached" if abs(angle) <= 0.1 and abs(velocity) <= 0.1 else "running"


if __name__ == "__main__":
    # Each line is a batch of [state, action] pairs, and gets one line of [state, status] pairs.
    for line in sys.stdin:
        print(json.dumps([step(state, action) for state, action in json.loads(line)]), flush=True)
