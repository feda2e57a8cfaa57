//! The three classic tasks, with the equations and constants of Gymnasium.

use paretree_control::{Goal, Status, Task};

pub type Step = fn(&mut [f64], usize) -> Status;

/// A task and its simulator, by name.
pub fn task(name: &str, max_depth: u32, max_size: u32) -> (Task, Step) {
    // In thousandths, so that each threshold is the float of its decimal.
    let range =
        |low: i32, high: i32, step: usize| (low..=high).step_by(step).map(|t| f64::from(t) / 1e3).collect();
    let (thresholds, start, goal, horizon, step): (_, &[f64], _, _, Step) = match name {
        "mountain-car" => {
            (vec![range(-1200, 600, 100), range(-70, 70, 14)], &[-0.5, 0.0], Goal::Reach, 1_000, mountain_car)
        }
        "cart-pole" => (
            vec![
                range(-2400, 2400, 100),
                range(-1000, 1000, 100),
                range(-418, 418, 50),
                range(-1000, 1000, 100),
            ],
            &[-0.05, 0.05, 0.05, 0.05],
            Goal::Safe,
            10_000,
            cart_pole,
        ),
        "pendulum" => (
            vec![range(-1000, 1000, 100), range(-8000, 8000, 100)],
            &[0.5, 0.0],
            Goal::Reach,
            1_000,
            pendulum,
        ),
        _ => panic!("there is no task {name}"),
    };
    (Task { thresholds, actions: 2, starts: vec![start.to_vec()], goal, horizon, max_size, max_depth }, step)
}

fn mountain_car(state: &mut [f64], action: usize) -> Status {
    let push = [-0.001, 0.001][action];
    let velocity = (state[1] + (push - 0.0025 * (3.0 * state[0]).cos())).clamp(-0.07, 0.07);
    let position = (state[0] + velocity).clamp(-1.2, 0.6);
    state.copy_from_slice(&[position, if position == -1.2 { velocity.max(0.0) } else { velocity }]);
    if position >= 0.5 { Status::Reached } else { Status::Running }
}

fn cart_pole(state: &mut [f64], action: usize) -> Status {
    let [position, velocity, angle, spin] = [state[0], state[1], state[2], state[3]];
    let (sin, cos) = angle.sin_cos();
    let push = ([-10.0, 10.0][action] + 0.05 * (spin * spin) * sin) / 1.1;
    let turning = (9.8 * sin - cos * push) / (0.5 * (4.0 / 3.0 - 0.1 * (cos * cos) / 1.1));
    let acceleration = push - 0.05 * turning * cos / 1.1;
    state
        .iter_mut()
        .zip([velocity, acceleration, spin, turning])
        .for_each(|(value, rate)| *value += 0.02 * rate);
    let has_fallen = (position + 0.02 * velocity).abs() > 2.4 || state[2].abs() > 12f64.to_radians();
    if has_fallen { Status::Failed } else { Status::Running }
}

fn pendulum(state: &mut [f64], action: usize) -> Status {
    let velocity = (state[1] + (15.0 * state[0].sin() + 3.0 * [-2.0, 2.0][action]) * 0.05).clamp(-8.0, 8.0);
    let mut angle = state[0] + velocity * 0.05;
    if angle.abs() > std::f64::consts::PI {
        angle -= std::f64::consts::TAU.copysign(angle);
    }
    state.copy_from_slice(&[angle, velocity]);
    if angle.abs() <= 0.1 && velocity.abs() <= 0.1 { Status::Reached } else { Status::Running }
}
