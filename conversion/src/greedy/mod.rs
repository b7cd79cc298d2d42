//! The greedy driver.
