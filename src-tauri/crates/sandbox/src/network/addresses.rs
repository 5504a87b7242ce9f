//! How near an address is.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Range {
    Public,
    /// A company's or a home's network.
    Private,
    /// This machine, its link, and the addresses at which clouds hand out keys.
    Local,
}

pub(super) fn range(address: IpAddr) -> Range {
    match address {
        IpAddr::V4(address) => range_v4(address),
        IpAddr::V6(address) => embedded(address).map_or_else(|| range_v6(address), range_v4),
    }
}

/// The range that a name is meant for. A proxy further on resolves it, out of our sight.
pub(super) fn range_of_name(name: &str) -> Range {
    match name.rsplit_once('.').map(|(_, last)| last) {
        _ if name == "localhost" => Range::Local,
        Some("localhost") => Range::Local,
        None | Some("local" | "internal" | "lan" | "home" | "corp" | "arpa") => Range::Private,
        Some(_) => Range::Public,
    }
}

/// The ranges for documentation and benchmarks count as public, since VPNs and mirrors use them for public names.
fn range_v4(address: Ipv4Addr) -> Range {
    match address.octets() {
        [0 | 127 | 224.., ..]
        | [169, 254, ..]
        | [192, 0, 0, _]
        | [100, 100, 100, 200]
        | [168, 63, 129, 16] => Range::Local,
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Range::Private,
        _ => Range::Public,
    }
}

fn range_v6(address: Ipv6Addr) -> Range {
    match address.segments() {
        [0xfd00, 0xec2, ..] => Range::Local,
        [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] => Range::Private,
        [0x2000..=0x3fff, ..] => Range::Public,
        _ => Range::Local,
    }
}

/// The IPv4 address that this one only carries.
fn embedded(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_judged_however_it_is_wrapped() {
        for (expected, addresses) in [
            (
                Range::Public,
                "1.1.1.1 172.32.0.1 100.128.0.1 198.18.0.7 203.0.113.9 2001:db8::1 64:ff9b::101:101",
            ),
            (
                Range::Private,
                "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1",
            ),
            (
                Range::Local,
                "127.0.0.1 127.9.9.9 0.0.0.0 169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255",
            ),
            (
                Range::Local,
                ":: ::1 fe80::1 ff02::1 fd00:ec2::254 ::ffff:127.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1::",
            ),
        ] {
            for address in addresses.split(' ') {
                assert_eq!(range(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
