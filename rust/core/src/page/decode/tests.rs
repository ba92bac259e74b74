use std::collections::HashMap;

use super::*;
use crate::page::pattern::Automaton;
use crate::random::Random;

fn classes_of(characters: &str) -> Vec<String> {
    characters.chars().map(|one| if one == '_' { String::new() } else { one.into() }).collect()
}

fn candidates(prior: Prior, columns: &[f32]) -> Vec<(String, f32)> {
    let decoder = Decoder::new(prior).unwrap();
    let found = decoder.candidates(columns).unwrap();
    found.iter().map(|one| (decoder.text(&one.labels), one.probability)).collect()
}

/// The definition: every path through the columns, summed by the text that it spells.
fn plain(
    classes: &[String],
    columns: &[f32],
    weight: impl Fn(&str) -> f32,
) -> HashMap<String, f32> {
    let (count, length) = (classes.len(), columns.len() / classes.len());
    let mut totals: HashMap<String, f32> = HashMap::new();
    for path in 0..count.pow(length as u32) {
        let mut path: Vec<usize> =
            (0..length).map(|n| path / count.pow(n as u32) % count).collect();
        let probability: f32 =
            path.iter().enumerate().map(|(n, c)| columns[n * count + c]).product();
        path.dedup();
        let text: String = path.iter().map(|&class| classes[class].as_str()).collect();
        *totals.entry(text.clone()).or_default() += probability * weight(&text);
    }
    let sum: f32 = totals.values().sum();
    totals.into_iter().map(|(text, total)| (text, total / sum)).collect()
}

#[test]
fn probabilities_match_the_sum_over_all_paths_under_an_alphabet_and_a_pattern() {
    let (mut random, classes, weights) = (Random::new(5, 0), classes_of("_12"), [1.0, 1.0, 0.4]);
    let automaton = Automaton::new("1+2?").unwrap();
    let expected = Expected { automaton: &automaton, misfit: 0.1, closed_space: 1.0 };
    let prior =
        Prior { classes: &classes, weights: &weights, language: None, pattern: Some(expected) };
    let weight = |text: &str| {
        let fits = text.starts_with('1') && ["", "2"].contains(&text.trim_start_matches('1'));
        0.4f32.powi(text.matches('2').count() as i32) * if fits { 1.0 } else { 0.1 }
    };
    for _ in 0..200 {
        let columns: Vec<f32> = (0..12).map(|_| (2.0 * random.normal()).exp() as f32).collect();
        let truth = plain(&classes, &columns, weight);
        for (text, probability) in candidates(prior, &columns) {
            assert!((probability - truth[&text]).abs() < 0.01, "{text}");
        }
    }
}

#[test]
fn a_space_that_the_pattern_has_no_place_for_is_closed() {
    let (classes, automaton) = (classes_of("_ 1"), Automaton::new("11").unwrap());
    let pattern = Some(Expected { automaton: &automaton, misfit: 0.1, closed_space: 1.0 });
    let columns = [0., 1., 0., 0., 0., 1., 0., 1., 0., 0., 0., 1., 0., 1., 0.];
    let prior = Prior { classes: &classes, weights: &[1.0; 3], language: None, pattern: None };
    assert_eq!(candidates(prior, &columns), [("1 1".into(), 1.0)]);
    assert_eq!(candidates(Prior { pattern, ..prior }, &columns), [("11".into(), 1.0)]);
}

/// The best text of c, then a or else a rival, then t, under a language whose one word is "cat".
fn with_cat_known(rival: char, p_a: f32, ending: char) -> String {
    let known = [" c", " ca", " cat", " cat "].map(|ngram| (ngram, 0.0, 0.0));
    let ngrams = Ngrams::new(Ngrams::pack(known.into_iter()));
    let influence = Influence { power: 0.5, letter_cost: 0.7 };
    let classes = classes_of(&format!("_ca{rival}{ending}"));
    let language = Some(Language { ngrams: &ngrams, influence });
    let prior = Prior { classes: &classes, weights: &[1.0; 5], language, pattern: None };
    let columns = [[0., 1., 0., 0., 0.], [0., 0., p_a, 1. - p_a, 0.], [0., 0., 0., 0., 1.]];
    candidates(prior, columns.as_flattened()).remove(0).0
}

#[test]
fn the_language_settles_a_close_call_but_not_a_clear_one() {
    assert_eq!(with_cat_known('o', 0.4, 't'), "cat");
    assert_eq!(with_cat_known('o', 0.1, 't'), "cot");
}

#[test]
fn the_language_never_changes_a_code() {
    assert_eq!(with_cat_known('4', 0.49, 'T'), "c4T");
}

#[test]
fn the_columns_of_tokens_cover_the_line() {
    let classes = classes_of("_ 17");
    let prior = Prior { classes: &classes, weights: &[1.0; 4], language: None, pattern: None };
    let column = |class: usize| std::array::from_fn::<f32, 4, _>(|n| f32::from(n == class));
    let columns = [0, 2, 2, 0, 3, 0, 1, 0, 3, 0].map(column);
    let tokens = Decoder::new(prior).unwrap().decode(columns.as_flattened()).unwrap();
    let found: Vec<_> = tokens.iter().map(|one| (one.columns.clone(), one.after_space)).collect();
    assert_eq!(found, [(0..3, false), (3..6, false), (6..10, true)]);
}
