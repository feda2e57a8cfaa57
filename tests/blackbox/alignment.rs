//! Answers that are out of place end the run. Answers that are only noisy or constant do not.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use paretree::blackbox::Batch;
use paretree::explain::Job;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fixture::{CUTS, Folder, INPUTS, STEP, config};

type Habit = fn(&mut Vec<(u32, bool)>, &mut ChaCha8Rng);

/// Runs on a black box that labels x by `x < step` and then follows its habit. Gives the error, if any.
fn run(habit: Habit, step: u32, seed: u64, most: Option<usize>) -> Option<String> {
    let limit = most.map_or("epsilon = 0.12".into(), |most| format!("max_queries = {most}"));
    let config = config(&format!("seed = {seed}\nmax_size = 1\n{limit}\n{INPUTS}{CUTS}"));
    let (random, queries) = (Mutex::new(ChaCha8Rng::seed_from_u64(seed)), AtomicUsize::new(0));
    let black_box = |batch: Batch| {
        let values = batch.rows.iter().map(|&row| batch.table.columns[0].field(row).parse().unwrap());
        let mut answers: Vec<_> = values.map(|x: u32| (x, x < step)).collect();
        queries.fetch_add(answers.len(), Relaxed);
        habit(&mut answers, &mut random.lock().unwrap());
        Ok(answers.iter().map(|answer| answer.1.to_string()).collect())
    };
    let error = Job::new(&config).black_box(&black_box).explain().err();
    assert!(queries.into_inner() <= most.unwrap_or(usize::MAX));
    error.map(|error| error.to_string())
}

fn flip(answers: &mut [(u32, bool)], random: &mut ChaCha8Rng, chance: f64) {
    answers.iter_mut().for_each(|answer| answer.1 ^= random.random_bool(chance));
}

#[test]
fn shifted_reversed_and_sorted_labels_are_refused_on_any_budget() {
    let habits: [Habit; 5] = [
        |answers, _| {
            answers.rotate_right(1);
            answers[0].1 = false;
        },
        |answers, _| answers.rotate_left(1),
        |answers, _| answers.rotate_right(2),
        |answers, _| answers.reverse(),
        |answers, _| answers.sort_by_key(|answer| answer.1),
    ];
    for (number, habit) in habits.into_iter().enumerate() {
        for (step, most) in [(40, None), (40, Some(100)), (5, None)] {
            let missed = (0..4).filter(|&seed| run(habit, step, seed, most).is_none()).count();
            assert_eq!(missed, 0, "habit {number}, step {step}, at most {most:?}");
        }
    }
}

#[test]
fn any_other_order_is_refused() {
    let habits: [Habit; 4] = [
        |answers, random| answers.shuffle(random),
        |answers, _| answers.sort_by_key(|answer| answer.0 * 37 % 100),
        |answers, _| answers.chunks_mut(4).for_each(|chunk| chunk.rotate_left(1)),
        |answers, random| {
            answers.rotate_right(1);
            flip(answers, random, 0.05);
        },
    ];
    for (number, habit) in habits.into_iter().enumerate() {
        for seed in 0..4 {
            assert!(
                run(habit, 40, seed, None).is_some_and(|cause| cause.contains("order")),
                "{number} {seed}"
            );
        }
    }
}

#[test]
fn noisy_and_constant_black_boxes_are_not_refused() {
    let habits: [Habit; 5] = [
        |_, _| {},
        |answers, random| flip(answers, random, 0.03),
        |answers, random| flip(answers, random, 0.2),
        |answers, random| flip(answers, random, 0.5),
        // Its generator starts anew in every call.
        |answers, _| flip(answers, &mut ChaCha8Rng::seed_from_u64(7), 0.25),
    ];
    for (number, habit) in habits.into_iter().enumerate() {
        for (step, most, seed) in itertools::iproduct!([0, 40], [Some(100), Some(400)], 0..5) {
            assert_eq!(run(habit, step, seed, most), None, "habit {number}, step {step}, seed {seed}");
        }
    }
}

#[test]
fn a_misaligned_hook_is_stopped_at_its_first_batch_and_leaves_nothing_to_resume() {
    let labels_the_header = r#"tee -a asked | awk -F, '{ print ($1 < 40 ? "low" : "high") }' | sed '$d'"#;
    for (script, cause) in [(labels_the_header.into(), "header"), (format!("{STEP} | sort"), "labels")] {
        let folder = Folder::with_hook(&format!("echo 'last words' >&2; {script}"));
        let ended = folder.explain("").is(1, cause).is(1, "in their order").is(1, "last words");
        assert!(folder.asked() < 150 && !ended.stderr.contains("are kept"), "{}", ended.stderr);
        assert!(folder.sheet(1).ends_with(".misaligned"));
        folder.write("hook.sh", STEP);
        assert!(!folder.explain("--max-queries 200").is(0, "").stderr.contains("answers saved in"));
        assert_eq!(folder.report().first.points[1].errors, 0);
    }
}
