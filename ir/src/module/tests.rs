use super::*;

#[test]
fn hot_structs_stay_small() {
    assert_eq!(size_of::<OpData>(), 60);
    assert_eq!(size_of::<ValueData>(), 16);
    assert_eq!(size_of::<uses::Link>(), 16);
    assert_eq!(size_of::<journal::Entry>(), 24);
}
