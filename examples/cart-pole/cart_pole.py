"""A pole hinged on a cart. The equations are those of Gymnasium's CartPole."""

import json
import math
import sys

GRAVITY = 9.8
POLE_MASS = 0.1
TOTAL_MASS = 1.1
HALF_LENGTH = 0.5
MOMENT = POLE_MASS * HALF_LENGTH
SECONDS = 0.02
STEEPEST = math.radians(12)


def step(state: list[float], force: float) -> tuple[list[float], str]:
    position, velocity, angle, spin = state
    sin, cos = math.sin(angle), math.cos(angle)
    push = (force + MOMENT * (spin * spin) * sin) / TOTAL_MASS
    turning = (GRAVITY * sin - cos * push) / (HALF_LENGTH * (4 / 3 - POLE_MASS * (cos * cos) / TOTAL_MASS))
    acceleration = push - MOMENT * turning * cos / TOTAL_MASS
    position, velocity = position + SECONDS * velocity, velocity + SECONDS * acceleration
    angle, spin = angle + SECONDS * spin, spin + SECONDS * turning
    has_fallen = abs(position) > 2.4 or abs(angle) > STEEPEST
    return [position, velocity, angle, spin], "failed" if has_fallen else "running"


if __name__ == "__main__":
    # Each line is a batch of [state, action] pairs, and gets one line of [state, status] pairs.
    for line in sys.stdin:
        print(json.dumps([step(state, action) for state, action in json.loads(line)]), flush=True)
