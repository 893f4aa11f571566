//! Dates, durations and zones, against what Python and pytz give.

use crate::jinja::python::testing::{printed, refusal};

#[test]
fn a_date_moves_by_whole_days() {
    let date = "datetime.date(2024, 3, 1)";
    assert_eq!(
        printed(&format!("{date} | __add(datetime.timedelta(hours=-1))")),
        "2024-02-29"
    );
    assert_eq!(
        printed(&format!("{date} | __subtract(datetime.timedelta(hours=1))")),
        "2024-03-01"
    );
}

#[test]
fn only_the_days_of_a_duration_are_negative() {
    assert_eq!(
        printed("datetime.timedelta(seconds=-0.5)"),
        "-1 day, 23:59:59.500000"
    );
    assert_eq!(
        printed("[datetime.timedelta(hours=-1)]"),
        "[datetime.timedelta(days=-1, seconds=82800)]"
    );
}

#[test]
fn repr_leaves_out_zero_seconds() {
    assert_eq!(
        printed("[datetime.datetime(2024, 1, 2)]"),
        "[datetime.datetime(2024, 1, 2, 0, 0)]"
    );
}

#[test]
fn strptime_fills_in_what_the_format_lacks() {
    assert_eq!(
        printed("datetime.datetime.strptime('03', '%m')"),
        "1900-03-01 00:00:00"
    );
    assert!(refusal("datetime.datetime.strptime('24', '%Y')").contains("four digits"));
}

#[test]
fn a_doubled_percent_sign_starts_no_directive() {
    assert_eq!(
        printed("datetime.time(1, 2, 3, 4).strftime('%f %%f%z')"),
        "000004 %f"
    );
}

#[test]
fn is_dst_chooses_in_an_hour_that_repeats() {
    let localize = |is_dst: &str| {
        format!(
            "pytz.timezone('Europe/Paris').localize(datetime.datetime(2024, 10, 27, 2), {is_dst})"
        )
    };
    assert_eq!(printed(&localize("true")), "2024-10-27 02:00:00+02:00");
    assert_eq!(printed(&localize("false")), "2024-10-27 02:00:00+01:00");
    assert!(refusal(&localize("none")).contains("skip or repeat"));
}
