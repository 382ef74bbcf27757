//! The figures behind the report's tables and charts.

use ksweep::{
    results::{Outlook, Plane, Results, Source, Value},
    tune::metrics::Metric,
};

use super::{assert_close, assess, table};
use crate::common::{classification_csv, regression_csv};

#[test]
fn the_tables_and_curves_agree_with_the_metrics() {
    let lines = "split.test = 0\ncv.repeats = 1\nevaluate.metrics = [\"accuracy\", \"f1-macro\", \"roc-auc\"]";
    let results = assess(&classification_csv(120, 2, 3, 1), lines);
    let cv = |metric| results.candidates[results.chosen_candidate].cv[&metric].score.unwrap();
    let table = results.out_of_fold.as_ref().unwrap();
    assert_close((0..3).map(|class| table.confusion[class][class]).sum::<usize>() as f64 / 120.0, cv(Metric::Accuracy));
    assert_close(table.per_class.iter().map(|class| class.f1).sum::<f64>() / 3.0, cv(Metric::F1Macro));
    assert_close(table.averages.as_ref().unwrap().r#macro.f1, cv(Metric::F1Macro));

    let diagnostics = results.diagnostics.as_ref().unwrap();
    assert_close(diagnostics.curves.iter().map(|curve| curve.auc).sum::<f64>() / 3.0, cv(Metric::RocAuc));
    for curve in diagnostics.curves.iter().chain(&diagnostics.pooled_curves) {
        let area = curve.roc.windows(2).map(|p| (p[1][0] - p[0][0]) * (p[0][1] + p[1][1]) / 2.0).sum();
        assert_close(area, curve.auc);
    }
    let bins = &diagnostics.calibration.as_ref().unwrap().bins;
    assert_close(bins.iter().map(|bin| bin.observed * bin.rows as f64).sum::<f64>() / 120.0, cv(Metric::Accuracy));

    for step in &results.slider.as_ref().unwrap().steps {
        let candidate = results.candidates.iter().find(|candidate| candidate.settings.k == step.k).unwrap();
        let hits = (0..3).map(|class| step.confusion[class][class]).sum::<usize>();
        assert_close(hits as f64 / 120.0, candidate.cv[&Metric::Accuracy].score.unwrap());
    }
}

#[test]
fn a_mistakes_neighbours_give_its_prediction() {
    for test in [0.0, 0.3] {
        let results = assess(&regression_csv(100, 2, 0), &format!("split.test = {test}\nsearch.k = 4"));
        assert_eq!(results.mistakes.len(), 10);
        assert!(results.mistakes.is_sorted_by(|a, b| a.residual.unwrap().abs() >= b.residual.unwrap().abs()));
        let number = |value: &Value| if let Value::Number(number) = value { *number } else { panic!("{value:?}") };
        for mistake in &results.mistakes {
            assert_close(
                mistake.neighbors.iter().map(|n| n.weight * number(&n.target)).sum(),
                number(&mistake.predicted),
            );
        }

        let (held_out, residuals) =
            (results.held_out().unwrap(), results.diagnostics.clone().unwrap().residuals.unwrap());
        let total: f64 = residuals.by_size.iter().map(|band| band.mae * band.rows as f64).sum();
        assert_close(total / held_out.rows as f64, held_out.metrics[&Metric::Mae].unwrap());
    }
}

#[test]
fn an_answer_lists_every_row_that_counts_by_id() {
    let csv = table("name,x,y", 60, 0, |row, _| format!("flat {row},{},{row}.5", row % 2));
    let answer = assess(&csv, "data.id = \"name\"\nsearch.k = 3\npredict = [{ x = 1 }]").predictions.remove(0);
    assert_eq!((answer.neighbors.len(), answer.neighbor_count), (30, 30));
    let second = &answer.neighbors[1];
    assert_eq!((second.row, second.id.as_deref(), &second.values[..]), (4, Some("flat 3"), &[Value::Number(1.0)][..]));
}

#[test]
fn a_report_to_share_holds_no_row() {
    let lines = "search.k = 3\npredict = [{ x1 = 0, x2 = 0 }]";
    let row_level = |results: &Results| {
        let scatter = results.diagnostics.iter().flat_map(|all| &all.residuals).map(|residuals| residuals.points.len());
        let points = scatter.chain(results.regions.iter().map(|regions| regions.points.len())).sum();
        [points, results.mistakes.len(), results.predictions[0].neighbors.len(), usize::from(results.holds_rows)]
    };
    for csv in [classification_csv(100, 2, 4, 1), regression_csv(100, 2, 0)] {
        assert!(!row_level(&assess(&csv, lines)).contains(&0));
        assert_eq!(row_level(&assess(&csv, &format!("{lines}\nreport.rows = false"))), [0; 4]);
    }
}

#[test]
fn importance_tells_the_useful_feature_from_the_idle_one() {
    let csv = table("idle,useful,y", 200, 0, |_, r| {
        let useful = r.normal();
        format!("{},{useful},{}", r.normal(), 3.0 * useful + r.normal())
    });
    let importance = assess(&csv, "search.k = 7").importance.unwrap();
    assert_eq!((importance.source, importance.rows, importance.sampled), (Source::OutOfFold, 160, false));
    let [useful, idle] = &importance.features[..] else { panic!("{importance:?}") };
    assert!(useful.feature == 1 && useful.worse_by.low > 1.0 && idle.worse_by.value.abs() < 0.2, "{importance:?}");
}

#[test]
fn more_rows_help_only_where_there_is_more_to_learn() {
    let curve = |waves: f64| {
        let csv = table("x,y", 300, 0, |_, r| {
            let x = r.uniform();
            format!("{x},{}", (waves * x).sin() + 0.1 * r.normal())
        });
        assess(&csv, "split.test = 0\ncv.repeats = 1").learning_curve.unwrap()
    };
    let (wavy, flat) = (curve(90.0), curve(0.0));
    assert_eq!(wavy.points.iter().map(|point| point.rows).collect::<Vec<_>>(), [16, 33, 67, 135, 270]);
    assert_eq!((wavy.outlook, flat.outlook), (Outlook::Improving, Outlook::Flat));
}

#[test]
fn the_learning_curve_ends_at_the_chosen_k() {
    for seed in 0..4 {
        let results = assess(&classification_csv(150, 2, 3, seed), "cv.repeats = 3");
        let points = &results.learning_curve.as_ref().unwrap().points;
        assert_eq!(points.last().unwrap().k, results.chosen.k, "seed {seed}");
    }
}

#[test]
fn regions_show_each_class_on_its_side() {
    let csv =
        table("a,b,y", 100, 0, |row, r| format!("{},{},c{}", r.normal(), 9.0 * (row % 2) as f64 + r.normal(), row % 2));
    let regions = assess(&csv, "search.k = 5").regions.unwrap();
    assert_eq!((regions.plane, regions.y.name.as_str()), (Plane::Features, "b"));
    assert_eq!(regions.grids.iter().map(|grid| grid.k).collect::<Vec<_>>(), [1, 5, 15]);
    let lines = &regions.grids[1].lines;
    assert_eq!((&lines[0], &lines[regions.side - 1]), (&vec![(0, regions.side)], &vec![(1, regions.side)]));
}

#[test]
fn principal_axes_hold_the_variance_of_the_columns_that_move_together() {
    let csv = table("a,b,c,d,y", 200, 0, |row, r| {
        let (a, d) = (r.normal(), r.normal());
        format!("{a},{},{},{d},c{}", 2.0 * a, 7.0 - a, row % 2)
    });
    let regions = assess(&csv, "search.k = 5").regions.unwrap();
    let [first, second] = [&regions.x, &regions.y].map(|axis| axis.variance_share.unwrap());
    assert!(regions.plane == Plane::PrincipalAxes && (first - 0.75).abs() < 0.02, "{first}");
    assert_close(first + second, 1.0);
}

#[test]
fn many_classes_fold_into_a_bounded_slider() {
    let results = assess(&classification_csv(400, 3, 40, 0), "search.k = [1, 3]\ncv.repeats = 1");
    let slider = results.slider.unwrap();
    assert_eq!((slider.classes.len(), slider.steps[0].confusion.len()), (26, 27));
    assert_eq!(slider.steps[0].confusion.iter().flatten().sum::<usize>(), results.rows.train);
    assert_eq!(results.diagnostics.unwrap().curves.len(), 6);
}

#[test]
fn rows_that_a_time_split_never_validates_make_no_sample() {
    let csv = super::table("t,x,y", 110, 0, |row, r| format!("{row},{},{}", r.normal(), r.normal()));
    let results = assess(&csv, "split.time = \"t\"");
    let curve = results.curve.unwrap();
    assert!(curve.compared_rows < results.rows.train && !curve.sampled);
}
