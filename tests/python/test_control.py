"""Controllers from Python, and the examples' controllers in Gymnasium itself."""

import math
import pickle
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import paretree

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WALK = {"goal": "reach", "horizon": 20, "starts": [[0], [6]], "columns": {"place": range(-2, 9)}}


def is_upright(state):
    return abs(math.remainder(state[0], math.tau)) <= 0.1 and abs(state[1]) <= 0.1


def walk(state, action):
    place = state[0] + action
    return [place], "reached" if place == 3 else "running"


def steps(front):
    return [(point.size, point.steps) for point in front]


TASKS = {
    "mountain-car": ("MountainCar-v0", {"push left": 0, "push right": 2}, [None, 124, 115, 106]),
    "cart-pole": ("CartPole-v1", {"push left": 0, "push right": 1}, [10, 135, 4173, 5058]),
    "pendulum": ("Pendulum-v1", {"clockwise": [-2.0], "anticlockwise": [2.0]}, [None, 36, 28]),
}


@pytest.mark.parametrize("name", TASKS)
def test_the_controllers_of_an_example_take_their_steps_in_gymnasium(name, tmp_path):
    identifier, actions, expected = TASKS[name]
    front = paretree.control(spec=EXAMPLES / name / "control.toml", time_limit=600)
    assert front.complete and [point.steps for point in front] == expected
    system = front.report["control"]
    for point in front:
        (module := tmp_path / f"size_{point.size}.py").write_text(point.export("python"), encoding="utf-8")
        exported = runpy.run_path(str(module))
        task = gymnasium.make(identifier).unwrapped
        task.reset()
        task.state = np.array(point.trajectories[0]["states"][0])
        taken = None
        for step in range(1, system["horizon"] + 1):
            state = [float(value) for value in task.state]
            if name == "pendulum":
                state[0] = math.remainder(state[0], math.tau)
            action = exported["predict"](dict(zip(system["columns"], state, strict=True)))
            if task.step(actions[action])[2] or (name == "pendulum" and is_upright(task.state)):
                taken = step - (name == "cart-pole")
                break
        assert taken == point.steps


@pytest.mark.parametrize(("name", "size"), [("mountain-car", 2), ("cart-pole", 1), ("pendulum", 2)])
def test_the_adapter_gives_the_front_of_the_example(name, size):
    identifier, actions, _ = TASKS[name]
    simulator = paretree.gymnasium_simulator(
        gymnasium.make(identifier), reached=is_upright if name == "pendulum" else None
    )
    limits = {
        "spec": EXAMPLES / name / "control.toml",
        "max_size": size,
        "horizon": 40 if name == "pendulum" else 200,
    }
    front = paretree.control(simulator, actions=actions, **limits)
    assert steps(front) == steps(paretree.control(**limits)) and front[-1].size == size


def test_the_adapter_takes_only_tasks_whose_state_it_can_set():
    with pytest.raises(ValueError, match="not a classic-control task"):
        paretree.gymnasium_simulator(gymnasium.make("FrozenLake-v1"))


def test_a_front_of_controllers_predicts_actions(tmp_path):
    front = paretree.control(walk, actions=[-1, 1], **WALK)
    assert steps(front) == [(0, None), (1, 3)]
    front.save(tmp_path)
    for copy in (front, paretree.load(tmp_path), pickle.loads(pickle.dumps(front))):
        assert copy.predict(np.array([[-5.0], [9.0]])).tolist() == [1, -1]
    assert repr(front[1]) == "Point(size=1, steps=3, optimal=True)"
    assert list(front.to_frame().columns) == ["size", "steps", "optimal"]
    with pytest.raises(ValueError, match="only their simulator"):
        front.evaluate(np.array([[0.0]]), [1])


def test_a_batched_simulator_and_one_that_reuses_its_array():
    def together(states, actions):
        places = states + actions[:, None]
        return places, np.where(places[:, 0] == 3, "reached", "running")

    shared = np.zeros(1)

    def reusing(state, action):
        shared[:], status = walk(state, action)
        return shared, status

    expected = paretree.control(walk, actions=[-1, 1], **WALK).to_json()
    assert paretree.control(together, actions=[-1, 1], batched=True, **WALK).to_json() == expected
    assert paretree.control(reusing, actions=[-1, 1], **WALK).to_json() == expected


@pytest.mark.parametrize(
    ("simulator", "error", "cause"),
    [
        (lambda state, action: 1 / 0, ZeroDivisionError, "division"),
        (lambda state, action: state, RuntimeError, "must return a pair"),
        (lambda state, action: (state, True), RuntimeError, "must return a pair"),
        (lambda state, action: ([math.nan], "running"), RuntimeError, "NaN"),
        (lambda state, action: (np.random.default_rng().random(1), "running"), RuntimeError, "in two ways"),
        (None, ValueError, "needs a .simulator. table"),
    ],
)
def test_a_faulty_simulator_raises(simulator, error, cause):
    with pytest.raises(error, match=cause):
        paretree.control(simulator, actions=[-1, 1], **WALK)
