//! Telling the page's own requests from those that another site makes a browser send.

use std::net::{IpAddr, SocketAddr};

use hyper::header::{HOST, HeaderMap, ORIGIN};
use hyper::http::uri::Authority;

/// Another site can point a name of its own at this machine, so the only name is `localhost`.
pub fn is_own(headers: &HeaderMap, address: SocketAddr) -> bool {
    let Some(host) = headers.get(HOST).and_then(|host| host.to_str().ok()) else { return false };
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let is_here = match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.is_loopback() || ip == address.ip() || address.ip().is_unspecified(),
        Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
    };
    let is_own_origin =
        headers.get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"));
    is_here && !host.contains('@') && is_own_origin
}
