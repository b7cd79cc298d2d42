//! Views of the events of a conversion.
