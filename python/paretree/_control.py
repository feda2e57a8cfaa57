"""Small decision-tree controllers for a simulator."""

import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _native, _options
from ._explain import raise_if_cut_short
from ._front import Front
from ._labels import Labels
from ._types import Types

Simulator = Callable[[Any, Any], tuple[Any, Any]]
_Condition = Callable[[list[float]], bool]


def control(
    simulator: Simulator | None = None,
    *,
    spec: str | os.PathLike[str] | None = None,
    columns: Mapping[str, Any] | None = None,
    actions: Sequence[Any] | Mapping[str, Any] | None = None,
    batched: bool = False,
    **options: Any,
) -> Front:
    """Finds the front of tree size against steps.

    Args:
        simulator: A deterministic function from a state, as a list, and an action to the next state and
            "running", "reached" or "failed". Without it, the spec's command is the simulator.
        spec: A spec file, which the other arguments override.
        columns: For each value of a state, its thresholds: a list, `{"range": [low, high], "step": step}`,
            or None if no controller is to test it.
        actions: What the simulator gets. In a dict they have names, and may be any objects.
        batched: Whether the simulator takes an array of states and one of actions, and returns an array of
            states and a status for each.
        options: Further keys of the spec, such as `goal`, `starts`, `horizon` and `max_depth`.
    """
    if columns is not None:
        options["column"] = [_column(name, thresholds) for name, thresholds in columns.items()]
    values = list(actions.values()) if isinstance(actions, Mapping) and simulator is not None else None
    if isinstance(actions, Mapping) and values is None:
        options["actions"] = [{"name": name, "value": value} for name, value in actions.items()]
    elif actions is not None:
        options["actions"] = list(actions)
    if simulator is not None and options.get("threads") is None:
        # Only one thread can run Python, so more would only make the batches smaller.
        options["threads"] = 1
    job = _native.Control(_options.split(options)[0], spec)
    declared = json.loads(job.options())["actions"]
    values = values or [action["value"] if isinstance(action, dict) else action for action in declared]
    report, raised = job.run(None if simulator is None else _answerer(simulator, values, batched))

    fields = json.loads(report.to_json())
    answers = [action["name"] if isinstance(action, dict) else action for action in declared]
    labels = Labels(dict(zip(fields["labels"], answers, strict=True)))
    types = Types(labels, fields["control"]["columns"], {}, set())
    front = Front(types.record(report), types)
    raise_if_cut_short(front, raised, "front")
    return front


def _column(name: str, thresholds: Any) -> dict[str, Any]:
    return {"name": name, **(thresholds if isinstance(thresholds, Mapping) else {"cuts": thresholds})}


def _answerer(simulator: Simulator, values: list[Any], batched: bool) -> Callable[[Any, Any], list[Any]]:
    def one_by_one(states: list[list[float]], actions: list[int]) -> list[Any]:
        return [_pair(simulator(state, values[at])) for state, at in zip(states, actions, strict=True)]

    def together(states: list[list[float]], actions: list[int]) -> list[Any]:
        following, statuses = simulator(np.array(states), np.array(values)[actions])
        return list(zip(np.asarray(following).tolist(), statuses, strict=True))

    return together if batched else one_by_one


def _pair(answer: Any) -> Any:
    """The state is copied at once, since a simulator may write each into the same array."""
    try:
        state, status = answer
        return list(state), status
    except (TypeError, ValueError):
        return None


def gymnasium_simulator(
    env: Any, *, reached: _Condition | None = None, failed: _Condition | None = None
) -> Simulator:
    """One of Gymnasium's classic-control tasks as a simulator.

    A state is the task's own, not its observation: for Pendulum, the angle from -π to π and the velocity.
    The end of an episode is a failure in CartPole, and the target in MountainCar and Acrobot.

    Args:
        env: The environment. Its wrappers are passed over, and its state is overwritten.
        reached: Whether a state is a target, in place of the task's own rule. Pendulum has none.
        failed: Whether a state is a failure, in place of the task's own rule.
    """
    task = env.unwrapped
    kinds = {kind.__name__ for kind in type(task).__mro__ if ".classic_control." in kind.__module__}
    if not kinds:
        raise ValueError(f"{type(task).__name__} is not a classic-control task, so its state cannot be set")
    is_cart_pole, is_pendulum = "CartPoleEnv" in kinds, "PendulumEnv" in kinds
    shape = task.action_space.shape

    def step(state: list[float], action: Any) -> tuple[list[float], str]:
        task.state = np.array(state)
        if is_cart_pole:
            task.steps_beyond_terminated = None
        has_ended = task.step(np.full(shape, action, task.action_space.dtype) if shape else action)[2]
        state = [float(value) for value in task.state]
        if is_pendulum:
            state[0] = math.remainder(state[0], math.tau)
        if failed(state) if failed else has_ended and is_cart_pole:
            return state, "failed"
        is_target = reached(state) if reached else has_ended and not is_cart_pole
        return state, "reached" if is_target else "running"

    return step
