//! scf_to_cf.
