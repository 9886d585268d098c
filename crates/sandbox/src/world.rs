//! What every sandbox shows of the machine.

/// Programs, libraries and headers. All of `/usr` would be too much: applications keep data in `/usr/src` and
/// `/usr/local`.
pub const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/include",
    "/usr/local/lib",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/nix/store",
];

/// What it takes to find a host and to trust it.
pub const NETWORK: &[&str] = &[
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/etc/ssl/certs",
    "/etc/pki/tls/certs",
    "/etc/pki/ca-trust",
];
