//! The promise never to use the network, held against the crates that are locked.

/// A crate counts if any part of its name, between dashes, is one of these.
const NETWORK: &str = "attohttpc aws axum curl dns git2 gix h2 h3 hickory http hyper isahc kube minreq oci openssl quinn \
                       reqwest rustls smol socket2 ssh2 surf tls tokio tonic tungstenite ureq";

#[test]
fn no_locked_crate_speaks_to_the_network() {
    let lock = include_str!("../../Cargo.lock");
    let names: Vec<_> = lock.lines().filter_map(|line| line.strip_prefix("name = \"")?.strip_suffix('"')).collect();
    assert!(names.contains(&"clap"));
    let is_network = |name: &&&str| name.split('-').any(|part| NETWORK.split(' ').any(|known| known == part));
    assert_eq!(names.iter().filter(is_network).collect::<Vec<_>>(), Vec::<&&str>::new());
}
