//! The search against plain enumeration, on seeded small systems.

use std::sync::atomic::{AtomicU64, Ordering};

use paretree_control::{Batch, Dynamics, Goal, Status, Task, search};
use paretree_model::{Budget, Front, Model, Stopped};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Each action is an affine map of a torus. On whole numbers trajectories have cycles and meet thresholds.
struct System {
    maps: Vec<Vec<Vec<f64>>>,
    side: f64,
    /// A state with a sum below the first is a target, and one with a sum above the second a failure.
    sums: [f64; 2],
    /// If above 1, every step waits for a batch.
    batch_size: usize,
    steps_left: AtomicU64,
}

impl System {
    fn step(&self, state: &mut [f64], action: usize) -> Status {
        let value =
            |row: &Vec<f64>| row.iter().zip([1.0].iter().chain(&*state)).map(|(a, x)| a * x).sum::<f64>();
        let next: Vec<_> = self.maps[action].iter().map(|row| value(row).rem_euclid(self.side)).collect();
        state.copy_from_slice(&next);
        match next.iter().sum::<f64>() / next.len() as f64 {
            sum if sum < self.sums[0] => Status::Reached,
            sum if sum > self.sums[1] => Status::Failed,
            _ => Status::Running,
        }
    }

    fn loss(&self, task: &Task, policy: impl Fn(&[f64]) -> usize) -> u64 {
        let from = |start: &Vec<f64>| {
            let mut state = start.clone();
            for steps in 1..=task.horizon {
                let action = policy(&state);
                match (self.step(&mut state, action), task.goal) {
                    (Status::Reached, Goal::Reach) => return steps,
                    (Status::Failed, Goal::Reach) => break,
                    (Status::Failed, Goal::Safe) => return task.horizon + 1 - steps,
                    _ => {}
                }
            }
            if task.goal == Goal::Reach { task.horizon + 1 } else { 0 }
        };
        task.starts.iter().map(from).max().unwrap()
    }
}

impl Dynamics for System {
    fn step_now(&self, state: &mut [f64], action: usize) -> Result<Option<Status>, Stopped> {
        self.steps_left
            .try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1))
            .or(Err(Stopped))?;
        Ok((self.batch_size == 1).then(|| self.step(state, action)))
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn step_batch(&self, batch: &mut Batch, _: &Budget) -> Result<(), Stopped> {
        assert!(batch.actions.len() <= self.batch_size);
        let states = batch.states.chunks_mut(self.maps[0].len());
        batch.statuses =
            states.zip(&batch.actions).map(|(state, &action)| self.step(state, action)).collect();
        Ok(())
    }
}

/// The columns, the thresholds of each, the actions, and the limits on size and depth.
type Shape = (usize, usize, usize, u32, u32);

fn generate(seed: u64, (columns, cuts, actions, max_size, max_depth): Shape) -> (Task, System) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let (side, is_whole) = (13.0, random.random_bool(0.5));
    let mut draw = |low: f64, high: f64| {
        let value: f64 = random.random_range(low..high);
        if is_whole { value.floor() } else { value }
    };
    let mut list = |count: usize, low, high| (0..count).map(|_| draw(low, high)).collect::<Vec<_>>();
    let maps = (0..actions).map(|_| (0..columns).map(|_| list(columns + 1, -2.0, 4.0)).collect()).collect();
    let mut thresholds: Vec<_> = (0..columns).map(|_| list(cuts, 1.0, side)).collect();
    for cuts in &mut thresholds {
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
    }
    let starts = (0..=seed % 3).map(|_| list(columns, 0.0, side)).collect();
    let goal = if seed.is_multiple_of(2) { Goal::Reach } else { Goal::Safe };
    let sums = [2.5, if goal == Goal::Reach { 11.0 } else { 8.5 }];
    let task =
        Task { thresholds, actions, starts, goal, horizon: random.random_range(1..40), max_size, max_depth };
    (task, System { maps, side, sums, batch_size: 1, steps_left: u64::MAX.into() })
}

#[derive(Clone)]
enum Tree {
    Action(usize),
    Test(usize, f64, std::rc::Rc<[Tree; 2]>),
}

impl Tree {
    fn all(task: &Task, size: u32, depth: u32) -> Vec<Self> {
        if size == 0 {
            return (0..task.actions).map(Self::Action).collect();
        }
        let mut trees = Vec::new();
        for lower in (0..size).filter(|_| depth > 0) {
            let uppers = Self::all(task, size - 1 - lower, depth - 1);
            for lower in Self::all(task, lower, depth - 1) {
                for sides in uppers.iter().map(|upper| std::rc::Rc::new([lower.clone(), upper.clone()])) {
                    for (column, cuts) in task.thresholds.iter().enumerate() {
                        trees.extend(cuts.iter().map(|&cut| Self::Test(column, cut, sides.clone())));
                    }
                }
            }
        }
        trees
    }

    fn decide(&self, state: &[f64]) -> usize {
        match self {
            Self::Action(action) => *action,
            Self::Test(column, cut, sides) => sides[usize::from(state[*column] >= *cut)].decide(state),
        }
    }
}

/// The least loss within each size.
fn enumerate(task: &Task, system: &System) -> Vec<u64> {
    let least = |best: &mut u64, size| {
        let trees = Tree::all(task, size, task.max_depth);
        *best = trees.iter().map(|tree| system.loss(task, |state| tree.decide(state))).fold(*best, u64::min);
        Some(*best)
    };
    (0..=task.max_size).scan(u64::MAX, least).collect()
}

fn solve(task: &Task, system: &System, threads: usize) -> Option<Front> {
    let front = search(task, system, threads, &Budget::unlimited(), &mut |_| ())?;
    for point in front.points() {
        let Model::Tree(tree) = &point.model else { panic!("not a tree") };
        assert!(u64::from(point.model.size()) == point.cost && tree.depth() <= task.max_depth);
        let branch = |state: &[f64], id| u32::from(state[task.test(id).0] >= task.test(id).1);
        assert_eq!(system.loss(task, |state| point.model.decide(|id| branch(state, id)).index()), point.loss);
    }
    Some(front)
}

fn losses(front: &Front) -> Vec<u64> {
    (0..=front.max_cost()).map(|cost| front.best(cost).loss).collect()
}

#[test]
fn the_front_is_that_of_plain_enumeration() {
    let shapes = [
        (2, 3, 2, 3, 3),
        (2, 2, 3, 3, 2),
        (3, 3, 3, 2, 2),
        (1, 4, 2, 4, 3),
        (2, 2, 2, 4, 4),
        (2, 9, 2, 5, 1),
    ];
    let mut gains_at_the_last_size = 0;
    for (shape, seed) in shapes.into_iter().flat_map(|shape| (0..24).map(move |seed| (shape, seed))) {
        let (task, system) = generate(seed, shape);
        let front = solve(&task, &system, 1).unwrap();
        assert!(front.is_complete());
        assert_eq!(losses(&front), enumerate(&task, &system), "seed {seed}, {shape:?}");
        gains_at_the_last_size += usize::from(front.best(front.max_cost()).cost == front.max_cost());
    }
    assert!(gains_at_the_last_size >= 12, "the systems are too easy: {gains_at_the_last_size}");
}

/// The fewest tests, within a depth, that give these actions to a box of a 3 × 3 grid of cells.
fn tests_needed(action: &dyn Fn(usize, usize) -> usize, sides: [(usize, usize); 2], depth: u32) -> u32 {
    let [(left, right), (low, high)] = sides;
    if (left..right).all(|x| (low..high).all(|y| action(x, y) == action(left, low))) {
        return 0;
    }
    let cuts = (0..2).flat_map(|column| (sides[column].0 + 1..sides[column].1).map(move |cut| (column, cut)));
    let split = |(column, cut): (usize, usize)| {
        let (mut lower, mut upper) = (sides, sides);
        (lower[column].1, upper[column].0) = (cut, cut);
        1 + tests_needed(action, lower, depth - 1) + tests_needed(action, upper, depth - 1)
    };
    cuts.filter(|_| depth > 0).map(split).min().unwrap_or(100)
}

/// Trees of this size are too many to list, but the ways to give each cell an action are not.
#[test]
fn large_trees_give_the_front_of_all_policies() {
    let mut large_points = 0;
    for max_depth in [3, 4] {
        let action = |policy: usize| move |x: usize, y: usize| policy >> (3 * x + y) & 1;
        let sizes: Vec<_> =
            (0..512).map(|policy| tests_needed(&action(policy), [(0, 3); 2], max_depth)).collect();
        for seed in 0..40 {
            let (task, system) = generate(seed, (2, 2, 2, 8, max_depth));
            let mut task = Task { thresholds: vec![vec![4.0, 8.0]; 2], ..task };
            if task.goal == Goal::Safe {
                // A start in each cell where only one action is safe calls for many tests.
                let fails = |state: [f64; 2], action| system.step(&mut { state }, action) == Status::Failed;
                let start = |cell: u32| {
                    let state = |at: u32| [cell / 3 * 4 + at / 4, cell % 3 * 4 + at % 4].map(f64::from);
                    (0..16).map(state).find(|&state| fails(state, 0) != fails(state, 1)).map(Vec::from)
                };
                task.starts = (0..9).filter_map(start).chain([vec![0.0; 2]]).collect();
            }
            let rank = |value: f64| usize::from(value >= 4.0) + usize::from(value >= 8.0);
            let loss = |policy| system.loss(&task, |state| action(policy)(rank(state[0]), rank(state[1])));
            let all: Vec<_> = sizes.iter().zip((0..512).map(loss)).collect();
            let least =
                |most| all.iter().filter(|policy| *policy.0 <= most).map(|policy| policy.1).min().unwrap();
            let front = solve(&task, &system, 1).unwrap();
            assert_eq!(
                losses(&front),
                (0..=8).map(least).collect::<Vec<_>>(),
                "seed {seed}, depth {max_depth}"
            );
            large_points += front.points().iter().filter(|point| point.cost >= 5).count();
        }
    }
    assert!(large_points >= 5, "the systems are too easy: {large_points}");
}

#[test]
fn threads_and_batches_do_not_change_the_controllers() {
    for seed in 0..30 {
        let (task, system) = generate(seed, (2, 4, 3, 3, 3));
        let alone = solve(&task, &system, 1);
        assert_eq!(solve(&task, &system, 4), alone, "seed {seed}");
        assert_eq!(solve(&task, &System { batch_size: 7, ..system }, 3), alone, "seed {seed}");
    }
}

#[test]
fn a_search_that_is_cut_short_claims_only_what_holds() {
    for seed in 0..40 {
        let (task, system) = generate(seed, (2, 4, 2, 4, 3));
        let truth = losses(&solve(&task, &system, 1).unwrap());
        for steps in [0, 30, 300, 3000] {
            system.steps_left.store(steps, Ordering::Relaxed);
            let Some(front) = solve(&task, &system, 2) else { continue };
            assert!((0..).zip(&truth).all(|(cost, &least)| front.lower_bound(cost) <= least), "seed {seed}");
        }
    }
}

/// Copies of a column add no trajectory, but multiply the trees past the number that a rollout keeps.
#[test]
fn copies_of_columns_do_not_change_the_losses() {
    for seed in 0..12 {
        let (task, mut system) = generate(seed, (2, 3, 2, 3, 3));
        let plain = losses(&solve(&task, &system, 1).unwrap());
        let copies = |values: &[Vec<f64>]| values.iter().cycle().take(16).cloned().collect::<Vec<_>>();
        system.maps = system.maps.iter().map(|map| copies(map)).collect();
        let starts = task.starts.iter().map(|start| start.repeat(8)).collect();
        let task = Task { thresholds: copies(&task.thresholds), starts, ..task };
        assert_eq!(losses(&solve(&task, &system, 1).unwrap()), plain, "seed {seed}");
    }
}

/// Action 0 goes down by 1. Action 1 multiplies by 10,000, which wraps to the target only from `jump`.
#[test]
fn a_trajectory_may_pass_more_cells_than_a_fixed_set_holds() {
    for jump in [1200.0, 1150.0, 1050.0, 800.0, 40.0] {
        let (thresholds, starts) = (vec![(1..1300).map(f64::from).collect()], vec![vec![1250.0]]);
        let task = Task {
            thresholds,
            actions: 2,
            starts,
            goal: Goal::Reach,
            horizon: 1500,
            max_size: 1,
            max_depth: 1,
        };
        let maps = vec![vec![vec![-1.0, 1.0]], vec![vec![-1e4 * jump, 1e4]]];
        let system = System { maps, side: 1e8, sums: [0.5, 9e3], batch_size: 1, steps_left: u64::MAX.into() };
        assert_eq!(losses(&solve(&task, &system, 1).unwrap()), [1250, 1251 - jump as u64]);
    }
}
